# For --sdm conda: the dependencies of pyproject.toml, without Snakemake, which brings itself.
channels:
  - conda-forge
dependencies:
  # Not `python`, which Snakemake must choose when it loads this environment for its own use.
  - python_abi >=3.11,<3.14
  - pip
  - pip:
      - arviz>=0.22
      - filelock>=3.15
      - fonttools>=4.44
      - jinja2>=3.1
      - lazy-loader>=0.4
      - llvmlite
      - markupsafe>=2.1
      - matplotlib>=3.9
      - numba>=0.68
      - numpy>=2.1
      - pandas>=2.2
      - pillow>=9.1
      - platformdirs>=4
      - pyarrow>=17
      - pydantic>=2.9
      - pylatexenc>=2.10
      - pymc>=5.25
      - pyreadstat>=1.3.4
      - python-calamine>=0.12
      - python-docx>=1.2
      - rich>=13
      - ruamel-yaml>=0.18
      - scipy>=1.15
      - seaborn>=0.13
      - typer>=0.24
      - xlsxwriter>=3.2
