from dataclasses import asdict

from twoarm.analysis.best_fit import analyze_two
from twoarm.figures.best import agreement_figure
from twoarm.figures.style import save_figure
from twoarm.files import write_csv
from twoarm.papers.best.tables import REPORT_SAMPLES, agreement_rows
from twoarm.papers.recall.data import read_recall
from twoarm.pipeline.job import job

with job(snakemake):
    recall, output = read_recall(snakemake.input.data), snakemake.output
    seed = snakemake.params.seed
    grid = analyze_two(recall.x, recall.y, REPORT_SAMPLES, random_seed=seed)
    sampled = analyze_two(recall.x, recall.y, method="pymc", random_seed=seed)
    write_csv(agreement_rows(grid, sampled), output.agreement)
    draws = sampled.trace["Normality"].size
    write_csv([{"draws": draws, **asdict(sampled.convergence)}], output.convergence)
    save_figure(agreement_figure(grid, sampled), output.png, output.pdf)
