-- Entropy and KL in Futhark, normalising in the same pass as the Kokkos kernels do. Sums are kept in f64.

module kernels (R: float) = {
  def times_log (x: R.t) (y: R.t) = if x R.> R.i32 0 then R.to_f64 (x R.* R.log y) else 0

  def entropy [n] (p: [n]R.t) =
    let (total, terms) =
      reduce_comm (\(a, b) (c, d) -> (a + c, b + d)) (0, 0) (map (\x -> (R.to_f64 x, times_log x x)) p)
    in f64.log total - terms / total

  def kl [n] (p: [n]R.t) (q: [n]R.t) =
    let (total_p, total_q, terms) =
      reduce_comm (\(a, b, c) (d, e, f) -> (a + d, b + e, c + f))
                  (0, 0, 0)
                  (map2 (\x y -> (R.to_f64 x, R.to_f64 y, times_log x (x R./ y))) p q)
    in terms / total_p - f64.log (total_p / total_q)
}

module single = kernels f32
module double = kernels f64

entry entropy_f32 [n] (p: [n]f32) = single.entropy p
entry entropy_f64 [n] (p: [n]f64) = double.entropy p
entry kl_f32 [n] (p: [n]f32) (q: [n]f32) = single.kl p q
entry kl_f64 [n] (p: [n]f64) (q: [n]f64) = double.kl p q
