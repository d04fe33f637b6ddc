"""The distribution metrics in mpmath."""

import mpmath

METRICS = ["entropy", "cross_entropy", "kl", "js", "hellinger", "alpha", "renyi"]


def exact(name, p, q, order=0.3, normalize=True, log=False, digits=700):
    with mpmath.workdps(digits):
        p, q = ([(mpmath.exp if log else mpmath.mpf)(float(x)) for x in weights] for weights in (p, q))
        if normalize:
            p, q = (
                [x / total for x in weights] for weights, total in ((p, mpmath.fsum(p)), (q, mpmath.fsum(q)))
            )
        a = mpmath.mpf(order)

        def total(term):
            return mpmath.fsum(term(x, y) for x, y in zip(p, q, strict=True))

        def relative(x, y):
            return 0 if not x else x * mpmath.log(x / y) if y else mpmath.inf

        def power_sum(t):
            def term(x, y):
                if x and y:
                    return x * (y / x) ** t
                return mpmath.inf if (x and t < 0) or (y and t > 1) else 0

            return total(term)

        return float(
            {
                "entropy": lambda: -total(lambda x, _: relative(x, 1)),
                "cross_entropy": lambda: -total(lambda x, y: x * mpmath.log(y) if x else 0),
                "kl": lambda: total(relative),
                "js": lambda: total(lambda x, y: relative(x, (x + y) / 2) + relative(y, (x + y) / 2)) / 2,
                "hellinger": lambda: mpmath.sqrt(
                    total(lambda x, y: (mpmath.sqrt(x) - mpmath.sqrt(y)) ** 2) / 2
                ),
                "alpha": lambda: 4 / (1 - a**2) * (1 - power_sum((1 + a) / 2)),
                "renyi": lambda: mpmath.log(power_sum(1 - a)) / (a - 1),
            }[name]()
        )


def arguments(name, p, q, order=0.3):
    return [p] if name == "entropy" else [p, q, order] if name in ("alpha", "renyi") else [p, q]
