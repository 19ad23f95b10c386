"""Sends questions while the workers, the web process, Redis and Postgres are killed in turn.

python benchmarks/soak.py [--questions 20000]
"""

import argparse

from tests.support.running import fresh_installation
from tests.support.soak import soak

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=20_000)
    count = parser.parse_args().questions
    with fresh_installation(with_celery=True) as desk:
        for figure, value in vars(soak(desk, count)).items():
            print(f"{figure}: {value}")
