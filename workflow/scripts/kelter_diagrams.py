from twoarm.figures.style import save_figure
from twoarm.papers.kelter.model_diagrams import rank_model_diagram, t_model_diagram
from twoarm.pipeline.job import job

with job(snakemake):
    figures = t_model_diagram(), rank_model_diagram()
    for figure, png, pdf in zip(figures, snakemake.output.png, snakemake.output.pdf, strict=True):
        save_figure(figure, png, pdf)
