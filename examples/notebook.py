# %% [markdown]
# # From nsysq to a plot of your own
#
# Run this as `python notebook.py report.sqlite`. Or open it in Jupyter or VS Code, where each `# %%` begins a cell,
# and set `export` below. It needs pandas, pyarrow and Matplotlib. To try it: `nsysq demo -o report.sqlite`.

# %%
import json
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

export: str = sys.argv[1]
NS_PER_MS: int = 1_000_000


def nsysq(*arguments: str) -> str:
    """Runs nsysq. Its errors and warnings go to the screen."""
    return subprocess.run(["nsysq", *arguments], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


# %% [markdown]
# ## An answer, as JSON
#
# Every command gives its tables as lists of rows. Times are in nanoseconds. What the capture cannot show is null,
# so do not fill it with 0: the last step, for one, has no period.

# %%
answer = json.loads(nsysq("steps", export, "--skip", "auto", "--format", "json"))
for warning in answer["warnings"]:
    print("warning:", warning["message"])

steps = pd.DataFrame(answer["tables"]["steps"]).dropna(subset="period_ns")
print(f"median period: {steps.period_ns.median() / NS_PER_MS:.3f} ms")

# %% [markdown]
# ## Every event, as Parquet
#
# `ops` has a row for each kernel, copy and memset. The folder gets a file for each export, so pick yours by `source`.

# %%
nsysq("export", export, "--skip", "auto", "--format", "parquet", "--source-name", Path(export).name, "-o", "tables")
ops = pd.read_parquet("tables/ops", dtype_backend="pyarrow", filters=[("source", "==", Path(export).name)])

kernels = ops[ops.kind == "kernel"]
threads = kernels[["grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z"]].prod(axis=1, skipna=False)
kernels = kernels.assign(threads=threads).dropna(subset="threads")
print(f"kernels: {len(kernels)}, with up to {kernels.threads.max()} threads")

# %% [markdown]
# ## The plot

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(6.9, 2.6), layout="constrained")

left.plot(steps.step, steps.period_ns / NS_PER_MS, "k.")
left.set(xlabel="Step", ylabel="Period (ms)", ylim=(0, 1.1 * steps.period_ns.max() / NS_PER_MS))
left.locator_params(axis="x", integer=True)

for name, group in kernels.groupby("class"):
    right.scatter(group.threads, group.duration_ns / NS_PER_MS, s=8, label=name)
right.set(xlabel="Threads in a kernel", ylabel="Duration (ms)", xscale="log", yscale="log")
figure.legend(fontsize="small", loc="outside right upper")

figure.savefig("notebook.pdf")
