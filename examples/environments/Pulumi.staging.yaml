# In an account of its own, so its objects have the same names as prod's.
config:
  snowflake:account: acme-staging
  shop:environment:
    size: SMALL
    lag: 10 minutes
    serving: true
