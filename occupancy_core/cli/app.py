"""`occupancy app`: start the dashboard."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer


def dashboard_script() -> Path:
    """`app.py` of the checkout, or else the copy that a wheel installs beside the library."""
    root = Path(__file__).resolve().parents[2]
    in_checkout = (root / ".streamlit").is_dir()
    return (root if in_checkout else root / "occupancy_dashboard") / "app.py"


def app(
    port: Annotated[int, typer.Option(min=1, max=65535, help="Port to listen on.")] = 8501,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
) -> None:
    """Start the dashboard, for this computer only."""
    command = [sys.executable, "-m", "streamlit", "run", str(dashboard_script())]
    command += [f"--server.port={port}"] + ([] if browser else ["--server.headless=true"])
    if os.name == "posix":
        os.execv(sys.executable, command)
    raise typer.Exit(subprocess.call(command))
