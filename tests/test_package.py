import subprocess
import sys

import occupancy_core as oc
from occupancy_core.cli.app import sharing_options


def test_every_public_name_exists():
    assert all(hasattr(oc, name) for name in oc.__all__)


def test_the_library_never_imports_streamlit():
    script = """
import importlib, pkgutil, sys, occupancy_core
for module in pkgutil.walk_packages(occupancy_core.__path__, "occupancy_core."):
    importlib.import_module(module.name)
sys.exit("streamlit" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_only_classroom_mode_listens_on_the_network():
    assert "--server.address=0.0.0.0" in sharing_options(["lab.example"], listen_on_network=True)
    behind_proxy = sharing_options(["lab.example"], listen_on_network=False)
    assert "--server.allowedHosts=lab.example" in behind_proxy
    assert not any(option.startswith("--server.address") for option in behind_proxy)
