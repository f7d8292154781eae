"""The public projects on which docs/accuracy.md is measured, and how their tests run.

pytest and mocha come from PATH, and express's development packages from NODE_PATH.
"""

import json
import subprocess
import time

PYTEST = """[criteria.unit]
run = "pytest -q --junitxml=junit.xml"
junit = "junit.xml"
env = { PYTHONPATH = "src" }
"""

# The commit, the ending of the source files, and preflight.toml.
PROJECTS = {
    "pflag": ("5fdac2d", ".go", '[criteria]\nunit = "go test -json -vet=off ./..."\n'),
    "cachetools": ("28d4506", ".py", PYTEST),
    "express": ("a3714473", ".js", """[setup.npm]
run = "npm install --omit=dev --no-package-lock --no-audit --no-fund --prefer-offline"
inputs = ["package.json"]
keep = ["node_modules"]

[criteria.unit]
run = "mocha --require test/support/env --exit --timeout 20000 --reporter xunit --reporter-option output=junit.xml test/"
junit = "junit.xml"
"""),
}


def git(clone, *args, **options):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    done = subprocess.run(["git", "-C", clone, *identity, *args], check=True, capture_output=True, text=True, **options)
    return done.stdout.strip()


def preflight(clone, *args):
    """Returns the JSON report and the seconds that it took."""
    start = time.monotonic()
    done = subprocess.run(["preflight", "-C", clone, *args, "--json"], capture_output=True, text=True)
    return json.loads(done.stdout), time.monotonic() - start
