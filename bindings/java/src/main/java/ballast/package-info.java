/**
 * Dense linear algebra on CUDA, OpenCL and the CPU. A {@link ballast.Device} makes {@link ballast.NDArray}s, on which
 * {@link ballast.Blas}, {@link ballast.Lambda} and {@link ballast.Fold} compute.
 *
 * <pre>{@code
 * try (var gpu = Device.best(); var a = gpu.upload(values, 3, 3); var b = gpu.upload(rhs, 3, 1)) {
 *   float[] solution = Blas.trsm(Side.LEFT, Uplo.LOWER, Op.NONE, Diag.NON_UNIT, 1, a, b).toFloatArray();
 * }
 * }</pre>
 *
 * <p>Any thread may call anything. A refused call writes nothing and throws a {@link ballast.BallastException}.
 */
package ballast;
