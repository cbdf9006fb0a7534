"""The model of Morales et al. (2005) as numba kernels: arrays in, arrays out."""
