"""What the default run's last two rungs cost, in processor time, which a busy machine does not distort."""

import time

from benchmarks.output import section
from encoders.insight.candidates import candidates_for
from encoders.jobs.run import Run
from encoders.lab.lab import Lab
from encoders.table.reading import read_bytes
from sample_data import SAMPLES


def default_run() -> None:
    sample = SAMPLES["adult"]
    lab = Lab.open(read_bytes(sample.content(), sample.file_name), **sample.tags)
    default = candidates_for(lab.dataset, lab.settings)
    parts = {
        "The quick set": candidates_for(lab.dataset, lab.recipe.updated(encoders="quick").settings),
        "The default run, to the encoders' verdict": [each for each in default if not each.late],
        **{f"Then: {each.title}": [default[0], each] for each in default if each.late},
    }
    rows = []
    for title, candidates in parts.items():
        started = time.process_time()
        Run(lab.dataset, lab.settings, candidates).finish()
        rows.append({"Part": title, "Processor seconds": time.process_time() - started})
    section("The default run on the Adult sample, 5 folds × 3", rows, 1)
