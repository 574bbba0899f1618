# What the jobs need under `--sdm conda`. Python's version must match that of the Snakemake that starts them.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - charset-normalizer=3.5.1
  - filelock=4.2.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.4.6
  - openpyxl=3.1.5
  - orjson=3.12.0
  - pandas=3.0.6
  - pydantic=2.14.1
  - python-docx=1.2.0
  - pyyaml=6.0.3
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - statsmodels=0.15.0
  - pip
  - pip:
      - meshlane==5.5.0
      - moocore==0.3.2
      - pydoe==1.8.0  # conda-forge's build is older than the tabulated arrays
