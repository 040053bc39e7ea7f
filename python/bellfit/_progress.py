"""What `verbose=True` prints."""

import math
import sys
import time

SECONDS_BETWEEN_LINES = 2.0


class ProgressLog:
    """A line on standard error for each new stage, and now and then within one."""

    def __init__(self) -> None:
        self.started = self.shown_at = time.monotonic()
        self.stages: set[str] = set()

    def note(self, stage: str, share: float) -> None:
        now = time.monotonic()
        if stage not in self.stages or now - self.shown_at >= SECONDS_BETWEEN_LINES:
            done = "" if math.isnan(share) else f"about {share:.0%} in "
            print(f"bellfit: {stage}, {done}{now - self.started:.0f} s", file=sys.stderr)
            self.stages.add(stage)
            self.shown_at = now
