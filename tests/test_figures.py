import numpy as np
from pytest import approx
from scipy import stats

import leveltwo as lt
from leveltwo.display import audit_figure, coin_density, panels, simplex_density


def test_a_coins_density_is_drawn_over_the_probability_of_heads():
    _, ax = panels()
    coin_density(ax, {"posterior": lt.Dirichlet([8, 4]), "point": lt.Dirac([0.7, 0.3])})
    curve, point = ax.lines
    assert curve.get_ydata() == approx(stats.beta.pdf(curve.get_xdata(), 8, 4))
    assert point.get_xdata() == approx([0.7, 0.7])


def test_each_corner_of_the_triangle_has_its_own_label():
    figure = simplex_density({str(k): lt.Dirac(vertex) for k, vertex in enumerate(np.eye(3), 1)})
    for ax in figure.axes:
        (dot,) = ax.lines[0].get_xydata()
        nearest = min(ax.texts, key=lambda text: np.linalg.norm(text.get_position() - dot))
        assert nearest.get_text() == rf"$\theta_{ax.get_title()} = 1$"


def test_an_audit_is_drawn_beside_the_posterior():
    report = lt.audit_learner(lambda c, rng: lt.Dirichlet([1, 1]), thetas=[0.7, 0.3], sizes=[1e3, 1e4])
    left, right = audit_figure(report).axes
    posterior, learner = (line.get_ydata() for line in left.lines)
    assert posterior == approx([1 / 2e3, 1 / 2e4], rel=0.01)  # (K − 1) / 2N
    assert learner == approx([np.log(2) - 0.5] * 2)
    assert right.lines[0].get_ydata() == approx([100, 100])  # 0.7 lies between 0.05 and 0.95


def test_the_coverage_drawn_is_that_of_the_first_class():
    alpha, theta = np.array([25, 20, 5]), np.array([0.5, 0.2, 0.3])
    low, high = stats.beta.interval(0.9, alpha, alpha.sum() - alpha)
    assert ((low < theta) & (theta < high)).tolist() == [True, False, False]
    report = lt.audit_learner(lambda c, rng: lt.Dirichlet(alpha), classes=3, thetas=theta, sizes=[1e4])
    _, right = audit_figure(report).axes
    assert right.lines[0].get_ydata() == approx([100])
