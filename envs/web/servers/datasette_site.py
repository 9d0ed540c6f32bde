"""Datasette over a shop's database, with two queries that write. Run with the database's path."""

import os
import socket
import sys
import threading

import uvicorn
from datasette.app import Datasette

QUERIES = {
    "add_product": {
        "title": "Add a product",
        "sql": "insert into products (name, price, stock) values (:name, :price, :stock)",
        "write": True,
    },
    "set_order_status": {
        "title": "Set an order's status",
        "sql": "update orders set status = :status where id = :order_id",
        "write": True,
    },
}


def serve(database: str) -> None:
    metadata = {"title": "Shop records", "databases": {"shop": {"queries": QUERIES}}}
    # The usual time limits would make a page depend on how busy the machine is.
    limits = dict.fromkeys(("sql_time_limit_ms", "facet_time_limit_ms", "facet_suggest_time_limit_ms"), 5000)
    site = Datasette([database], metadata=metadata, settings={"default_cache_ttl": 0, **limits})
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(site.app(), log_level="warning", lifespan="on", ws="none"))
    server.config.load()
    threading.Thread(target=server.run, args=([listener],)).start()
    print(listener.getsockname()[1], flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
    sys.stdin.read()  # ends when the suite does, even by SIGKILL
    os._exit(0)
