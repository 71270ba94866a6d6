config:
  shop:environment:
    size: MEDIUM
    maxClusters: 4
    lag: 1 minute
    retentionDays: 7
    serving: true
