from twoarm.methods.proportions.counts import Counts


def groups(k_x, n_x, k_y, n_y):
    return Counts(successes=k_x, n=n_x), Counts(successes=k_y, n=n_y)
