import importlib.metadata
import subprocess
import sys


def version_here(name):
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


for name, version in RAN_WITH.items():
    if version_here(name) is None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        exact = f"{name}=={version.partition('+')[0]}"  # a suffix such as +cpu names one build
        if not version or subprocess.run([*pip, exact], check=False).returncode:
            subprocess.run([*pip, name], check=True)
        importlib.invalidate_caches()
    if version and version_here(name) != version:
        print(f"{name} is {version_here(name)} here. The exported run had {version}.")

if "google.colab" in sys.modules:  # it draws plotly's figures in a way of its own
    import plotly.io

    plotly.io.renderers["plotly_mimetype"] = plotly.io.renderers["colab"]
