// Written by scripts/polynomials.py. Included once in the namespace of each lane type.

/// log((1 + z)/(1 - z))/z with x = z^2 for 0 <= x <= 0.0295.
/// Relative error, rounded coefficients included: 1.6e-09 in f32, 2.5e-18 in f64.
template <class V>
METRIKOS_FN V log_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(0x1.3274d00000000p-2F);
    y = mul_add(y, x, V(0x1.9957620000000p-2F));
    y = mul_add(y, x, V(0x1.5555880000000p-1F));
    y = mul_add(y, x, V(0x1.0000000000000p+1F));
    return y;
  } else {
    V y = V(0x1.2f5f1b288e713p-3);
    y = mul_add(y, x, V(0x1.399810c7069eap-3));
    y = mul_add(y, x, V(0x1.7466a967b0fc3p-3));
    y = mul_add(y, x, V(0x1.c71c4fb4795dep-3));
    y = mul_add(y, x, V(0x1.249249456ee89p-2));
    y = mul_add(y, x, V(0x1.999999997a83dp-2));
    y = mul_add(y, x, V(0x1.55555555555afp-1));
    y = mul_add(y, x, V(0x1.0000000000000p+1));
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

/// log2(1 + x)/x for -0.0313 <= x <= 0.0313.
/// Relative error, rounded coefficients included: 3.5e-08 in f32, 2.6e-17 in f64.
template <class V>
METRIKOS_FN V log2p1_series(V x) {
  if constexpr (is_single<V>) {
    V y = V(-0x1.7192420000000p-2F);
    y = mul_add(y, x, V(0x1.ecbac40000000p-2F));
    y = mul_add(y, x, V(-0x1.7154760000000p-1F));
    y = mul_add(y, x, V(0x1.7154760000000p+0F));
    return y;
  } else {
    V y = V(0x1.48e2d6ee93b1bp-3);
    y = mul_add(y, x, V(-0x1.71fb65b72f581p-3));
    y = mul_add(y, x, V(0x1.a6174618e8c1dp-3));
    y = mul_add(y, x, V(-0x1.ec707e59fa612p-3));
    y = mul_add(y, x, V(0x1.2776c50ff873ap-2));
    y = mul_add(y, x, V(-0x1.71547653d05a0p-2));
    y = mul_add(y, x, V(0x1.ec709dc3a03b1p-2));
    y = mul_add(y, x, V(-0x1.71547652b82d4p-1));
    y = mul_add(y, x, V(0x1.71547652b82fep+0));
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

/// Rounded reciprocals of 16 points from 3/4 to 23/16, and minus their base-2 logarithms.
alignas(64) constexpr double table_inverse[16] = {
    0x1.5555555555555p+0, 0x1.47ae147ae147bp+0, 0x1.3b13b13b13b14p+0, 0x1.2f684bda12f68p+0,
    0x1.2492492492492p+0, 0x1.1a7b9611a7b96p+0, 0x1.1111111111111p+0, 0x1.0842108421084p+0,
    0x1.0000000000000p+0, 0x1.e1e1e1e1e1e1ep-1, 0x1.c71c71c71c71cp-1, 0x1.af286bca1af28p-1,
    0x1.999999999999ap-1, 0x1.8618618618618p-1, 0x1.745d1745d1746p-1, 0x1.642c8590b2164p-1};
alignas(64) constexpr double table_log2[16] = {
    -0x1.a8ff971810a5dp-2, -0x1.6cb0f6865c8ebp-2, -0x1.32bfee370ee6ap-2,
    -0x1.f5fd8a9063e32p-3, -0x1.8a8980abfbd30p-3, -0x1.22dadc2ab3496p-3,
    -0x1.7d60496cfbb4bp-4, -0x1.77394c9d958d0p-5, 0x0.0p+0,
    0x1.663f6fac91318p-4,  0x1.5c01a39fbd68bp-3,  0x1.fbc16b902680dp-3,
    0x1.49a784bcd1b8ap-2,  0x1.91bba891f170ap-2,  0x1.d6753e032ea0ep-2,
    0x1.0c10500d63aa7p-1};
