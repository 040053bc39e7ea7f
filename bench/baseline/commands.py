"""Runs a tool's commands on a case, and records what they print.

A case has a folder of tables, and in that a folder for each tool. Commands run there and name
files by relative paths, so that both tools' messages name the same ones.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.baseline.cases import Case
from bench.baseline.tables import write_table

TEST_ROWS = 400
POINTS = 12
MOST_ADDED_ROWS = 500
PRIOR = {"mean": [0.5, 0.2], "covariance": [[2, 0.1], [0.1, 1]]}

# Each command that a tool refuses, such as merge of exact GPs, is compared by its error.
ON_SAVED_MODEL = {
    "show": "show model.bf --json",
    "predict": "predict model.bf ../test.csv",
    "components": "predict model.bf ../points.csv --components --level 0.8",
    "gradient": "predict model.bf ../points.csv --gradient",
    "covariance": "predict model.bf ../points.csv -o unused.csv --covariance covariance.csv",
    "score": "score model.bf ../test.csv --json",
    "update": "update model.bf ../more.csv -o updated.bf --json",
    "predict updated": "predict updated.bf ../points.csv",
}
FURTHER = {
    "text": "show model.bf",
    "prior": "predict model.bf ../points.csv --from-prior",
    "loo": "score model.bf --loo --loo-rows 100 --json",
    "sample": "sample model.bf ../points.csv --draws 3 --seed 5 --noisy",
    "compare": "compare model.bf rival.bf --json",
}
FOR_LINEAR_MODELS = {"loo": "score model.bf ../train.csv --loo --json"}
FOR_GPS = {"refit": "update model.bf ../more.csv --refit -o refitted.bf --json"}
FOR_SUMS = {
    "like": "fit ../more.csv --like model.bf -o like.bf --json",
    "merge": "merge model.bf like.bf -o merged.bf --json",
    "predict merged": "predict merged.bf ../points.csv",
}


@dataclass(frozen=True)
class Output:
    status: int
    printed: str
    messages: str


Record = dict[str, Output]


def write_tables(case: Case, folder: Path, test_rows: int = TEST_ROWS) -> None:
    added = min(case.rows // 4, MOST_ADDED_ROWS)
    counts = {"train": case.rows, "test": test_rows, "points": POINTS, "more": added}
    for name, count in counts.items():
        write_table(folder / f"{name}.csv", case.make_row, count)
    (folder / "prior.json").write_text(json.dumps(PRIOR))


def fit_command(case: Case) -> str:
    return f"fit {'-' if case.is_piped else '../train.csv'} {case.options} -o model.bf --json"


@dataclass(frozen=True)
class Tool:
    path: Path
    threads: int

    def run(self, command: str, folder: Path) -> Output:
        """Runs one command. A covariance that it writes counts as printed."""
        words = [str(self.path), *command.split(), "--threads", str(self.threads)]
        piped = (folder.parent / "train.csv").read_text() if "-" in words else ""
        done = subprocess.run(words, input=piped, capture_output=True, text=True, cwd=folder)
        printed = done.stdout
        if "--covariance" in words and done.returncode == 0:
            printed = (folder / "covariance.csv").read_text()
        return Output(done.returncode, printed, done.stderr)

    def run_each(self, commands: dict[str, str], folder: Path) -> Record:
        return {name: self.run(command, folder) for name, command in commands.items()}

    def record(self, case: Case, folder: Path) -> Record:
        """Fits the case, and runs every command that suits the model."""
        fit = self.run(fit_command(case), folder)
        if fit.status != 0:
            return {"fit": fit}
        summary = json.loads(fit.printed)
        is_linear = summary["model"] == "linear"
        commands = ON_SAVED_MODEL | FURTHER | (FOR_LINEAR_MODELS if is_linear else FOR_GPS)
        if is_linear or summary["solver"] == "sparse":
            commands |= FOR_SUMS
        counts = f"--count-column {summary['count_column']}" if summary["count_column"] else ""
        inputs = ",".join(summary["inputs"])
        rival = f"--model linear --inputs {inputs} {counts} --prior-sd 3 --noise 1"
        self.run(f"fit ../train.csv {rival} -o rival.bf", folder)
        return {"fit": fit} | self.run_each(commands, folder)
