# What Kelter's study has beyond any other: the paper's figures, and a check of its statements.
# These jobs end the workflow's longest path, so they are cut to run side by side.

KELTER_DIAGRAMS = expand(placed("reports/kelter/figure_{number}"), number=[1, 2])
KELTER_FIGURES = expand(placed("reports/kelter/figure_{number}"), number=[4, 5, 6, 7])


if "kelter" in PAPER_PAGES:

    rule kelter_diagrams:
        output:
            png=[report(f"{stem}.png", category="kelter") for stem in KELTER_DIAGRAMS],
            pdf=[f"{stem}.pdf" for stem in KELTER_DIAGRAMS],
        log:
            placed("logs/kelter_diagrams.log"),
        # It needs no results, so it can wait for the core that is idle while they are summarised.
        priority: -1
        conda:
            ENVIRONMENT
        resources:
            **job_resources(),
        script:
            "../scripts/kelter_diagrams.py"

    rule kelter_figures:
        input:
            rates=placed("reports/kelter/error_rates.csv"),
        output:
            png=[report(f"{stem}.png", category="kelter") for stem in KELTER_FIGURES],
            pdf=[f"{stem}.pdf" for stem in KELTER_FIGURES],
            tables=[f"{stem}.csv" for stem in KELTER_FIGURES],
        log:
            placed("logs/kelter_figures.log"),
        priority: 1
        conda:
            ENVIRONMENT
        resources:
            **job_resources(),
        script:
            "../scripts/kelter_figures.py"

    rule kelter_paper:
        input:
            rates=placed("reports/kelter/error_rates.csv"),
            differences=placed("reports/kelter/differences.csv"),
            statements="data/kelter_statements.yaml",
            recall="data/recall.csv",
        output:
            **page_files(placed("reports/kelter/paper.html")),
            claims=report(placed("reports/kelter/claims.csv"), category="kelter"),
        log:
            placed("logs/kelter_paper.log"),
        conda:
            ENVIRONMENT
        resources:
            **job_resources(),
        script:
            "../scripts/kelter_paper.py"

    rule kelter:
        input:
            placed("reports/kelter/index.html"),
            rules.kelter_diagrams.output,
            rules.kelter_figures.output,
            rules.kelter_paper.output,
