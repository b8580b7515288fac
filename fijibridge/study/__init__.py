"""Which criteria can tell kinds of failure apart: the study of Levashkina and Porshnev (2008)."""

# The paper's ten, then its three region criteria as it seems to have used them, on contour maps.
STUDY_METRICS = (
    *("baddeley1", "baddeley5", "baddeley20", "dku", "fom", "gce", "hausdorff", "mean_distance", "rand_index", "rms"),
    *("distance_variance", "vi", "gce_contour", "rand_index_contour", "vi_contour"),
)
