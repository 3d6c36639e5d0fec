"""The lower bounds in pyproject.toml. Run it to print them as a constraints file."""

import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
REQUIREMENTS = [*map(Requirement, chain(PYPROJECT["project"]["dependencies"], *EXTRAS.values()))]


def bounds(requirements):
    return {
        each.name: spec.version for each in requirements for spec in each.specifier if spec.operator == ">="
    }


def constraints():
    """Pins, since a resolver that only prefers the lowest version may quietly settle on a later one."""
    build = map(Requirement, PYPROJECT["build-system"]["requires"])
    return "\n".join(f"{name}=={version}" for name, version in bounds([*REQUIREMENTS, *build]).items())


if __name__ == "__main__":
    print(constraints())
