# A 12 mm x 10 mm chip, heated from below and cooled through its top. Units: metres, watts, kelvin.
# The three predictions are made up: the solution with a smooth error, with noise, and flattened.
grid:
  widths:
    - [5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4,
       5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4]
    - [5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4,
       5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4, 5e-4]
    - [20.00e-6, 26.00e-6, 33.80e-6, 43.94e-6, 57.12e-6, 74.26e-6,
       96.54e-6, 125.50e-6, 163.15e-6, 212.09e-6, 275.72e-6, 358.43e-6]
k: [chip.npz:k_in_plane, chip.npz:k_in_plane, chip.npz:k_through]
source: chip.npz:power
boundary:
  z+: { h: 2e4, ambient: 300 }
  others: { inflow: 0 }
prediction: chip.npz:temperature
limits:
  peak: 358
  max: 1
