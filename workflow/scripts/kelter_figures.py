from twoarm.figures.style import save_figure
from twoarm.files import write_csv
from twoarm.papers.kelter.figures import PANELS, error_rate_figure, shown_in
from twoarm.papers.kelter.rates import band_rows, read_rates
from twoarm.pipeline.job import job

with job(snakemake):
    rates, output = read_rates(snakemake.input.rates), snakemake.output
    for number, png, pdf, table in zip(PANELS, output.png, output.pdf, output.tables, strict=True):
        save_figure(error_rate_figure(number, rates), png, pdf)
        write_csv(band_rows(shown_in(number, rates)), table)
