from twoarm.analysis.best_fit import analyze_two
from twoarm.analysis.best_results import t_densities
from twoarm.figures.best import plot_all, plot_t_distributions
from twoarm.figures.style import save_figure
from twoarm.files import write_csv
from twoarm.papers.best.tables import NEGLIGIBLE_EFFECT, REPORT_SAMPLES, decision_rows, summary_rows
from twoarm.papers.recall.data import read_recall
from twoarm.pipeline.job import job

with job(snakemake):
    recall, output = read_recall(snakemake.input.data), snakemake.output
    result = analyze_two(recall.x, recall.y, REPORT_SAMPLES, random_seed=snakemake.params.seed)
    write_csv(summary_rows(result), output.summary)
    write_csv(decision_rows(recall.x, recall.y), output.decisions)
    names = {"group1_name": recall.x_name, "group2_name": recall.y_name}
    save_figure(plot_all(result, **names, rope=NEGLIGIBLE_EFFECT), output.png, output.pdf)
    write_csv(t_densities(), output.normality)
    save_figure(plot_t_distributions().figure, output.normality_png, output.normality_pdf)
