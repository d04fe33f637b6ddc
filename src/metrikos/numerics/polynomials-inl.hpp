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

/// log2(1 + x)/x for -0.0304 <= x <= 0.0304.
/// Relative error, rounded coefficients included: 1.8e-06 in f32, 3.6e-12 in f64.
template <class V>
METRIKOS_FN V log2p1_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.eca5120000000p-2F);
    y = mul_add(y, x, V(-0x1.71753e0000000p-1F));
    y = mul_add(y, x, V(0x1.7154760000000p+0F));
    return y;
  } else {
    V y = V(-0x1.ecf3cacf55570p-3);
    y = mul_add(y, x, V(0x1.27c1b9c8b05d3p-2));
    y = mul_add(y, x, V(-0x1.71547080b91edp-2));
    y = mul_add(y, x, V(0x1.ec70971cd2d2cp-2));
    y = mul_add(y, x, V(-0x1.71547652c1facp-1));
    y = mul_add(y, x, V(0x1.71547652bdc85p+0));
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

/// Rounded reciprocals of the middles of 16 steps from 1 to 2, then minus their base-2 logarithms.
alignas(64) constexpr float float_table[32] = {
    0x1.f07c200000000p-1F, 0x1.d41d420000000p-1F, 0x1.bacf920000000p-1F, 0x1.a41a420000000p-1F,
    0x1.8f9c180000000p-1F, 0x1.7d05f40000000p-1F, 0x1.6c16c20000000p-1F, 0x1.5c98820000000p-1F,
    0x1.4e5e0a0000000p-1F, 0x1.4141420000000p-1F, 0x1.3521d00000000p-1F, 0x1.29e4120000000p-1F,
    0x1.1f70480000000p-1F, 0x1.15b1e60000000p-1F, 0x1.0c97140000000p-1F, 0x1.0410420000000p-1F,
    0x1.6bad200000000p-5F, 0x1.08c5880000000p-3F, 0x1.acf5de0000000p-3F, 0x1.24407a0000000p-2F,
    0x1.6e22200000000p-2F, 0x1.b47ec00000000p-2F, 0x1.f7a8540000000p-2F, 0x1.1bf3140000000p-1F,
    0x1.3abb400000000p-1F, 0x1.5848200000000p-1F, 0x1.74b1fc0000000p-1F, 0x1.900e620000000p-1F,
    0x1.aa708e0000000p-1F, 0x1.c3e9ca0000000p-1F, 0x1.dc899e0000000p-1F, 0x1.f45e060000000p-1F};

/// Rounded reciprocals of the middles of 16 steps from 1 to 2, then minus their base-2 logarithms.
alignas(64) constexpr double double_table[32] = {
    0x1.f07c1f07c1f08p-1, 0x1.d41d41d41d41dp-1, 0x1.bacf914c1bad0p-1, 0x1.a41a41a41a41ap-1,
    0x1.8f9c18f9c18fap-1, 0x1.7d05f417d05f4p-1, 0x1.6c16c16c16c17p-1, 0x1.5c9882b931057p-1,
    0x1.4e5e0a72f0539p-1, 0x1.4141414141414p-1, 0x1.3521cfb2b78c1p-1, 0x1.29e4129e4129ep-1,
    0x1.1f7047dc11f70p-1, 0x1.15b1e5f75270dp-1, 0x1.0c9714fbcda3bp-1, 0x1.0410410410410p-1,
    0x1.6bad3758efd81p-5, 0x1.08c588cda79e5p-3, 0x1.acf5e2db4ec91p-3, 0x1.24407ab0e073ap-2,
    0x1.6e221cd9d0cddp-2, 0x1.b47ebf73882a1p-2, 0x1.f7a8568cb06cep-2, 0x1.1bf311e95d00ep-1,
    0x1.3abb3faa02168p-1, 0x1.5848226989d34p-1, 0x1.74b1fd64e0754p-1, 0x1.900e6160002cep-1,
    0x1.aa708f58014d4p-1, 0x1.c3e9ca2e1a055p-1, 0x1.dc899ab3ff56cp-1, 0x1.f45e08bcf0656p-1};
