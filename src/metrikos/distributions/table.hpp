// Every distribution metric. The enums, the C++ and Python functions, `compute`, `list` and the suites follow.
#pragma once

// A row has: the identifier; the struct, in formulas/; the name and title; the number of inputs; whether it
// takes a base; whether it takes an order; and what it means.
// OWN is a metric with a formula of its own. BORROWED is one that chooses another formula to sum.
#define METRIKOS_DISTRIBUTION_METRICS(OWN, BORROWED)                                                        \
  OWN(entropy, EntropyFormula, "entropy", "Entropy", 1, true, false, "-sum p log p")                        \
  OWN(cross_entropy, CrossEntropyFormula, "cross-entropy", "Cross-entropy", 2, true, false, "-sum p log q") \
  OWN(kl, KlFormula, "kl", "KL divergence", 2, true, false, "sum p log(p/q)")                               \
  OWN(js, JsFormula, "js", "JS divergence", 2, true, false, "(KL(p, m) + KL(q, m))/2 with m = (p + q)/2")   \
  OWN(hellinger, HellingerFormula, "hellinger", "Hellinger distance", 2, false, false,                      \
      "sqrt(sum (sqrt p - sqrt q)^2/2)")                                                                    \
  BORROWED(alpha, Alpha, "alpha", "Alpha divergence", 2, false, true,                                       \
           "4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2))")                                                   \
  BORROWED(renyi, Renyi, "renyi", "Renyi divergence", 2, true, true, "log(sum p^a q^(1-a))/(a-1)")

#define METRIKOS_SKIP_ROW(...)
