"""A Redis server, through which resolvers share a cache."""

from pq5lab.programs import locations


def shared_cache(lab):
    """Starts one, and gives the options that use it. They end inside the cachedb clause."""
    socket = lab.folder("redis") / "socket"
    command = [
        locations.system("redis-server"),
        "--port",
        "0",
        "--save",
        "",
        "--unixsocket",
        socket,
    ]
    lab.spawn(command).wait_for_log("to accept connections")
    return f"""
        module-config: "validator cachedb iterator"
        cachedb:
        backend: redis
        redis-server-path: "{socket}"
        redis-timeout: 60000
    """
