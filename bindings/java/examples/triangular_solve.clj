;; Solves a triangular system on the devices named as arguments, or else on all.
(import '(ballast Blas Device Diag DType Op Side Uplo))

(doseq [device-name (or *command-line-args* (Device/names))]
  (with-open [device (Device/open device-name)
              a (.upload device [[1 0 0] [2 -1 0] [3 -2 1]] DType/FLOAT32)
              b (.upload device [[-1] [-1] [1/2]] DType/FLOAT32)]
    (Blas/trsm Side/LEFT Uplo/LOWER Op/NONE Diag/NON_UNIT 1.0 a b)
    (let [x (vec (.toDoubleArray b))]
      (println device-name x)
      (assert (= x [-1.0 -1.0 1.5]))
      (assert (= (.reduce b "x => x*x" "a, b => a + b" 0) 4.25)))))
