// Written by scripts/polynomials.py. Included once in the namespace of each lane type.

/// (log((1 + z)/(1 - z))/z - 2)/x with x = z^2 for 0 <= x <= 0.0295.
/// Relative error, rounded coefficients included: 3.0e-07 in f32, 4.8e-16 in f64.
template <class V>
METRIKOS_FN V log_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.2eebda0000000p-2F);
    y = mul_add(y, x, V(0x1.997c100000000p-2F));
    y = mul_add(y, x, V(0x1.55555c0000000p-1F));
    return y;
  } else {
    V y = V(0x1.2b6776a1bf0b9p-3);
    y = mul_add(y, x, V(0x1.39fd25d62ab23p-3));
    y = mul_add(y, x, V(0x1.7462be245eae3p-3));
    y = mul_add(y, x, V(0x1.c71c62c42db89p-3));
    y = mul_add(y, x, V(0x1.2492492e0b70cp-2));
    y = mul_add(y, x, V(0x1.99999999951f5p-2));
    y = mul_add(y, x, V(0x1.5555555555558p-1));
    return y;
  }
}

/// (log((1 + z)/(1 - z))/z - 2)/x with x = z^2 for 0 <= x <= 0.0402.
/// Relative error, rounded coefficients included: 7.5e-07 in f32, 5.6e-17 in f64.
template <class V>
METRIKOS_FN V log_ratio_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.32d1a80000000p-2F);
    y = mul_add(y, x, V(0x1.9962080000000p-2F));
    y = mul_add(y, x, V(0x1.5555660000000p-1F));
    return y;
  } else {
    V y = V(0x1.16d0d0a09926bp-3);
    y = mul_add(y, x, V(0x1.0e857c4765545p-3));
    y = mul_add(y, x, V(0x1.3b2a29705fb2cp-3));
    y = mul_add(y, x, V(0x1.745caa083f891p-3));
    y = mul_add(y, x, V(0x1.c71c72e6a0bf3p-3));
    y = mul_add(y, x, V(0x1.24924923d8d53p-2));
    y = mul_add(y, x, V(0x1.9999999999f4ap-2));
    y = mul_add(y, x, V(0x1.5555555555555p-1));
    return y;
  }
}

/// In bits, log((1 + z)/(1 - z))/z with x = z^2 for 0 <= x <= 0.0295.
/// Relative error, rounded coefficients included: 1.3e-08 in f32, 2.1e-16 in f64.
template <class V>
METRIKOS_FN V log2_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.ba1f7c0000000p-2F);
    y = mul_add(y, x, V(0x1.2747020000000p-1F));
    y = mul_add(y, x, V(0x1.ec70e60000000p-1F));
    y = mul_add(y, x, V(0x1.7154760000000p+1F));
    return y;
  } else {
    V y = V(0x1.f196c19e3f68fp-3);
    y = mul_add(y, x, V(0x1.0bb709d0124a9p-2));
    y = mul_add(y, x, V(0x1.484fb151f36a7p-2));
    y = mul_add(y, x, V(0x1.a6175665d7fbep-2));
    y = mul_add(y, x, V(0x1.2776c516b5dd9p-1));
    y = mul_add(y, x, V(0x1.ec709dc39c97fp-1));
    y = mul_add(y, x, V(0x1.71547652b82ffp+1));
    return y;
  }
}

/// In bits, log((1 + z)/(1 - z))/z with x = z^2 for 0 <= x <= 0.0402.
/// Relative error, rounded coefficients included: 1.3e-08 in f32, 1.6e-15 in f64.
template <class V>
METRIKOS_FN V log2_ratio_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.c1bace0000000p-2F);
    y = mul_add(y, x, V(0x1.271ca00000000p-1F));
    y = mul_add(y, x, V(0x1.ec71580000000p-1F));
    y = mul_add(y, x, V(0x1.7154760000000p+1F));
    return y;
  } else {
    V y = V(0x1.0137690767737p-2);
    y = mul_add(y, x, V(0x1.0ae8571ab7061p-2));
    y = mul_add(y, x, V(0x1.48571e6f52496p-2));
    y = mul_add(y, x, V(0x1.a61736ffe1556p-2));
    y = mul_add(y, x, V(0x1.2776c5348dae4p-1));
    y = mul_add(y, x, V(0x1.ec709dc38808dp-1));
    y = mul_add(y, x, V(0x1.71547652b8308p+1));
    return y;
  }
}

/// In bits, log((1 + z)/(1 - z))/z with x = z^2 for 0 <= x <= 0.0402.
/// Relative error, rounded coefficients included: 1.3e-08 in f32, 1.8e-13 in f64.
template <class V>
METRIKOS_FN V short_log2_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.c1bace0000000p-2F);
    y = mul_add(y, x, V(0x1.271ca00000000p-1F));
    y = mul_add(y, x, V(0x1.ec71580000000p-1F));
    y = mul_add(y, x, V(0x1.7154760000000p+1F));
    return y;
  } else {
    V y = V(0x1.29e7a7f2b9809p-2);
    y = mul_add(y, x, V(0x1.46f0919de25ddp-2));
    y = mul_add(y, x, V(0x1.a61eae203f42bp-2));
    y = mul_add(y, x, V(0x1.2776bc371355dp-1));
    y = mul_add(y, x, V(0x1.ec709dcb7242dp-1));
    y = mul_add(y, x, V(0x1.71547652b7e85p+1));
    return y;
  }
}

/// In bits, log((1 + z)/(1 - z))/z with x = z^2 for 0 <= x <= 0.0295.
/// Relative error, rounded coefficients included: 1.5e-07 in f32, 2.7e-14 in f64.
template <class V>
METRIKOS_FN V rough_log2_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.310cc20000000p-1F);
    y = mul_add(y, x, V(0x1.ec55440000000p-1F));
    y = mul_add(y, x, V(0x1.71547a0000000p+1F));
    return y;
  } else {
    V y = V(0x1.21b8ad9ff3e29p-2);
    y = mul_add(y, x, V(0x1.4794d984b97a8p-2));
    y = mul_add(y, x, V(0x1.a61a3171a430cp-2));
    y = mul_add(y, x, V(0x1.2776c2906b728p-1));
    y = mul_add(y, x, V(0x1.ec709dc53e5b7p-1));
    y = mul_add(y, x, V(0x1.71547652b8250p+1));
    return y;
  }
}

/// log2(1 + x)/x for -0.0313 <= x <= 0.0334.
/// Absolute error of x times this, rounded coefficients included: 6.9e-08 in f32, 1.2e-13 in f64.
template <class V>
METRIKOS_FN V log2p1_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.eb53dc0000000p-2F);
    y = mul_add(y, x, V(-0x1.717d360000000p-1F));
    y = mul_add(y, x, V(0x1.7154800000000p+0F));
    return y;
  } else {
    V y = V(-0x1.ea555676c53a3p-3);
    y = mul_add(y, x, V(0x1.27d795d2a405dp-2));
    y = mul_add(y, x, V(-0x1.7154da7d139b9p-2));
    y = mul_add(y, x, V(0x1.ec7091238fb3ap-2));
    y = mul_add(y, x, V(-0x1.7154764f1d802p-1));
    y = mul_add(y, x, V(0x1.71547652d1ecep+0));
    return y;
  }
}

/// (2^x - 1)/x for -0.5 <= x <= 0.5.
/// Relative error, rounded coefficients included: 2.2e-08 in f32, 5.1e-17 in f64.
template <class V>
METRIKOS_FN V exp2m1_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.44138a0000000p-13F);
    y = mul_add(y, x, V(0x1.5f08900000000p-10F));
    y = mul_add(y, x, V(0x1.3b2a540000000p-7F));
    y = mul_add(y, x, V(0x1.c6af6c0000000p-5F));
    y = mul_add(y, x, V(0x1.ebfbe00000000p-3F));
    y = mul_add(y, x, V(0x1.62e4300000000p-1F));
    return y;
  } else {
    V y = V(0x1.e9d3fe3952179p-32);
    y = mul_add(y, x, V(0x1.e6063f7217bc6p-28));
    y = mul_add(y, x, V(0x1.b524fae627834p-24));
    y = mul_add(y, x, V(0x1.62bfd47773353p-20));
    y = mul_add(y, x, V(0x1.ffcbfc670dcd4p-17));
    y = mul_add(y, x, V(0x1.430913096fd9fp-13));
    y = mul_add(y, x, V(0x1.5d87fe78a5276p-10));
    y = mul_add(y, x, V(0x1.3b2ab6fba1ddap-7));
    y = mul_add(y, x, V(0x1.c6b08d704a0c2p-5));
    y = mul_add(y, x, V(0x1.ebfbdff82c598p-3));
    y = mul_add(y, x, V(0x1.62e42fefa39efp-1));
    return y;
  }
}

/// (2^x - 1)/x for -0.5 <= x <= 0.5.
/// Relative error, rounded coefficients included: 2.2e-08 in f32, 2.7e-10 in f64.
template <class V>
METRIKOS_FN V short_exp2m1_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.44138a0000000p-13F);
    y = mul_add(y, x, V(0x1.5f08900000000p-10F));
    y = mul_add(y, x, V(0x1.3b2a540000000p-7F));
    y = mul_add(y, x, V(0x1.c6af6c0000000p-5F));
    y = mul_add(y, x, V(0x1.ebfbe00000000p-3F));
    y = mul_add(y, x, V(0x1.62e4300000000p-1F));
    return y;
  } else {
    V y = V(0x1.00a581594758ep-16);
    y = mul_add(y, x, V(0x1.443fffc90db59p-13));
    y = mul_add(y, x, V(0x1.5d879ead06a82p-10));
    y = mul_add(y, x, V(0x1.3b2a1b7152befp-7));
    y = mul_add(y, x, V(0x1.c6b08d883dca1p-5));
    y = mul_add(y, x, V(0x1.ebfbe045f4d3cp-3));
    y = mul_add(y, x, V(0x1.62e42fefa39efp-1));
    return y;
  }
}

/// (e^x - 1 - x)/x^2 for -0.5 <= x <= 0.5.
/// Relative error, rounded coefficients included: 5.9e-08 in f32, 1.6e-17 in f64.
template <class V>
METRIKOS_FN V exp_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.a2463a0000000p-13F);
    y = mul_add(y, x, V(0x1.6e88dc0000000p-10F));
    y = mul_add(y, x, V(0x1.1110400000000p-7F));
    y = mul_add(y, x, V(0x1.5553800000000p-5F));
    y = mul_add(y, x, V(0x1.5555560000000p-3F));
    y = mul_add(y, x, V(0x1.0000000000000p-1F));
    return y;
  } else {
    V y = V(0x1.6267cf434f12cp-33);
    y = mul_add(y, x, V(0x1.201cd8001288bp-29));
    y = mul_add(y, x, V(0x1.ae63a07779c78p-26));
    y = mul_add(y, x, V(0x1.27e450c2e35f7p-22));
    y = mul_add(y, x, V(0x1.71de3a84a10c3p-19));
    y = mul_add(y, x, V(0x1.a01a01f8a44eap-16));
    y = mul_add(y, x, V(0x1.a01a01a00ef0fp-13));
    y = mul_add(y, x, V(0x1.6c16c16c02003p-10));
    y = mul_add(y, x, V(0x1.1111111111120p-7));
    y = mul_add(y, x, V(0x1.555555555558ep-5));
    y = mul_add(y, x, V(0x1.5555555555555p-3));
    y = mul_add(y, x, V(0x1.0000000000000p-1));
    return y;
  }
}

/// At k mod 16, for k from 15 to 30: the rounded reciprocal of k/15. Then minus their base-2 logarithms.
alignas(64) constexpr float float_table[32] = {
    0x1.e000000000000p-1F, 0x1.c3c3c40000000p-1F, 0x1.aaaaaa0000000p-1F, 0x1.9435e60000000p-1F,
    0x1.8000000000000p-1F, 0x1.6db6dc0000000p-1F, 0x1.5d17460000000p-1F, 0x1.4de9be0000000p-1F,
    0x1.4000000000000p-1F, 0x1.3333340000000p-1F, 0x1.2762760000000p-1F, 0x1.1c71c80000000p-1F,
    0x1.1249240000000p-1F, 0x1.08d3dc0000000p-1F, 0x1.0000000000000p-1F, 0x1.0000000000000p+0F,
    0x1.7d604a0000000p-4F, 0x1.71cfdc0000000p-3F, 0x1.0d58e60000000p-2F, 0x1.5d38c40000000p-2F,
    0x1.a8ff980000000p-2F, 0x1.f113b80000000p-2F, 0x1.1ae6a80000000p-1F, 0x1.3bbc580000000p-1F,
    0x1.5b2c3e0000000p-1F, 0x1.79538c0000000p-1F, 0x1.964c120000000p-1F, 0x1.b22ca40000000p-1F,
    0x1.cd09aa0000000p-1F, 0x1.e6f5540000000p-1F, 0x1.0000000000000p+0F, 0x0.0p+0F};

/// At k mod 16, for k from 15 to 30: the rounded reciprocal of k/15. Then minus their base-2 logarithms.
alignas(64) constexpr double double_table[32] = {
    0x1.e000000000000p-1, 0x1.c3c3c3c3c3c3cp-1, 0x1.aaaaaaaaaaaabp-1, 0x1.9435e50d79436p-1,
    0x1.8000000000000p-1, 0x1.6db6db6db6db7p-1, 0x1.5d1745d1745d1p-1, 0x1.4de9bd37a6f4ep-1,
    0x1.4000000000000p-1, 0x1.3333333333333p-1, 0x1.2762762762762p-1, 0x1.1c71c71c71c72p-1,
    0x1.1249249249249p-1, 0x1.08d3dcb08d3ddp-1, 0x1.0000000000000p-1, 0x1.0000000000000p+0,
    0x1.7d60496cfbb4cp-4, 0x1.71cfdc8cc6733p-3, 0x1.0d58e42b1da16p-2, 0x1.5d38c823522d8p-2,
    0x1.a8ff971810a5ep-2, 0x1.f113baed305dbp-2, 0x1.1ae6a82f36c72p-1, 0x1.3bbc593b03210p-1,
    0x1.5b2c3da19723bp-1, 0x1.79538dea712f5p-1, 0x1.964c121218037p-1, 0x1.b22ca689867dcp-1,
    0x1.cd09a902a081dp-1, 0x1.e6f55222f2a43p-1, 0x1.0000000000000p+0, 0x0.0p+0};
