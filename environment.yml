# From this folder: conda env create -f environment.yml && conda activate workbench
name: workbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.12
  - click>=8.2
  - contourpy>=1.3
  - geopandas>=1.0
  - h5netcdf>=1.6
  - h5py>=3.11
  - holoviews>=1.23
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.4
  - linkify-it-py<3
  - numba>=0.68
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - panel>=1.9.4
  - param>=2.4
  - platformdirs>=4
  - psutil>=6
  - pyarrow>=17
  - pyogrio>=0.10
  - pyproj>=3.7
  - rasterio>=1.4
  - scipy>=1.14
  - shapely>=2.0
  - tomlkit>=0.13
  - tqdm>=4.66
  - xarray>=2025.9.1
  - pip
  - pip:
      - --editable . # also brings changeforest
