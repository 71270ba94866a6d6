"""Runs a peer's own command against the mock: launch.py snowddl|snowcap ARGS...

Neither has an option for the host, so the driver's `connect` is bound to loopback before they load.
Both use statements that Snowflake does not document, which the mock therefore lacks. Each of
those is turned into a documented one here, and still costs one round trip.
"""

import json
import os
import sys

# Without the first, the driver probes cloud metadata addresses.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
os.environ["SNOWFLAKE_DISABLE_MINICORE"] = "true"

import snowflake.connector
from snowflake.connector.cursor import DictCursor

BOOTSTRAP = "SYSTEM$BOOTSTRAP_DATA_REQUEST('ACCOUNT')"
ACCOUNT = json.dumps({"serverVersion": "9.0.0", "accountInfo": {"serviceLevelName": "ENTERPRISE"}})
AS_RESOURCE = "SHOW AS RESOURCE DYNAMIC TABLES"

driver_connect = snowflake.connector.connect
driver_execute = DictCursor.execute


def connect(**options):
    mock = {"host": "127.0.0.1", "port": int(os.environ["SNOWFLAKE_PORT"]), "protocol": "http"}
    return driver_connect(**{**options, **mock})


def as_resource(row):
    minutes = int(row["target_lag"].removesuffix(" minutes"))
    resource = {
        **row,
        "kind": "PERMANENT",
        "data_retention_time_in_days": 1,
        "columns": [],
        "query": row["text"].split(" AS ", 1)[1],
        "cluster_by": None,
        "target_lag": {"type": "USER_DEFINED", "seconds": minutes * 60},
    }
    return {"As Resource": json.dumps(resource, default=str)}


def execute(cursor, sql, *args, **options):
    if sql.startswith(AS_RESOURCE):
        rows = driver_execute(cursor, sql.replace(" AS RESOURCE", "", 1), *args, **options)
        return [as_resource(row) for row in rows]
    return driver_execute(cursor, sql.replace(BOOTSTRAP, f"'{ACCOUNT}'"), *args, **options)


snowflake.connector.connect = connect
DictCursor.execute = execute

if sys.argv.pop(1) == "snowddl":
    from snowddl.app.base import entry_point as main
else:
    from snowcap.cli import snowcap_cli as main
main()
