# -div(k grad u) = 1 on the unit square, as predicted by a Fourier neural operator that was trained on k of 3 or 12.
# In queries 24 to 47, k is 1 or 20. calibration.json was made on 500 other queries like the training data.
k: fno.npz:a
prediction: fno.npz:u
limits:
  relative-l2: 10%
