from typing import Annotated, Literal

import typer

from vasculum_cli.app import app

Service = Literal["gateway", "label-reader", "embedder", "search"]


@app.command()
def serve(
    service: Annotated[Service | None, typer.Argument(help="Run only this one.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8000 for the gateway.")] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines reach it.")] = "127.0.0.1",
    supervised: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the web app and the API: all four services, or one."""
    from vasculum_cli.services import DEFAULT_PORTS, run_service

    port = DEFAULT_PORTS[service or "gateway"] if port is None else port
    if service:
        run_service(service, host, port, supervised)
    else:
        from vasculum_cli.installation import run_installation

        run_installation(host, port)
