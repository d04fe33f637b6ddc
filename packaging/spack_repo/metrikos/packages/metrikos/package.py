from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Metrikos(CMakePackage, CudaPackage, ROCmPackage):
    """Entropy, divergences, string similarity and pair counts on Kokkos, with their benchmarks."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("openmp", default=True, description="Threads on the host")
    variant("mpi", default=True, description="Metrikos::distributed")
    variant("bench", default=True, when="+mpi", description="The metrikos program and Metrikos::bench")
    variant("advisor", default=True, when="+bench target=x86_64:", description="Advice on CPU code")
    variant("python", default=True, description="The Python module")

    conflicts("+cuda", when="+rocm", msg="a build has one back end")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, as in cuda_arch=80")
    conflicts("amdgpu_target=none", when="+rocm", msg="name the GPU, as in amdgpu_target=gfx90a")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("highway@1.0.3:")
    depends_on("fmt@9:")
    depends_on("utf8proc@2:")
    depends_on("mpi@3:", when="+mpi")

    # The back end must be Kokkos's default execution space.
    depends_on("kokkos@3.4:5 +serial +pic")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp", when="~openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    depends_on("kokkos +wrapper", when="+cuda")
    depends_on(
        "kokkos +cuda_lambda", when="+cuda ^kokkos@:4"
    )  # later ones always have lambdas, and no such variant
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos +rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    for library in (
        "hdf5@1.10: +mpi",
        "benchmark@1.7.1:",
        "cli11@2.1:",
        "tomlplusplus@3:",
        "nlohmann-json@3.11:",
        "sleef@3.5:",
        "liblzf",
        "zlib-api",
        "cfitsio",
    ):
        depends_on(library, when="+bench")

    for library in ("zydis@4", "zycore-c", "elfutils"):
        depends_on(library, when="+advisor")

    for part in ("+bench", "+python"):
        depends_on("python@3.11:", type=("build", "link", "run"), when=part)
        depends_on("py-numpy@1.24:", type="run", when=part)
    depends_on("py-nanobind@2.10:3", type="build", when="+python")
    depends_on("rocprim", when="+bench+rocm")
    depends_on("py-jinja2@3:", type="run", when="+bench")
    depends_on("py-matplotlib@3.7:", type="run", when="+bench")
    depends_on("py-pydantic@2.5:", type="run", when="+bench")

    def cmake_args(self) -> list[str]:
        backends = {"+cuda": "cuda", "+rocm": "hip", "+openmp": "openmp"}
        backend = next((name for wanted, name in backends.items() if self.spec.satisfies(wanted)), "serial")
        arguments = [
            self.define("METRIKOS_BACKEND", backend),
            self.define("METRIKOS_REQUIRE_ALL", True),
            self.define("METRIKOS_TESTS", False),
            self.define("METRIKOS_DISTRIBUTED", self.spec.satisfies("+mpi")),
            self.define("METRIKOS_BENCH", self.spec.satisfies("+bench")),
            self.define("METRIKOS_CPU_ADVISOR", self.spec.satisfies("+advisor")),
            self.define("METRIKOS_PYTHON", self.spec.satisfies("+python")),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
        ]
        if self.spec.satisfies("+bench") or self.spec.satisfies("+python"):
            arguments.append(self.define("Python_EXECUTABLE", self.spec["python"].command.path))
        # With CUDA, Kokkos's launcher sends only the sources that need it to nvcc.
        if backend == "hip":
            arguments.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return arguments

    def setup_run_environment(self, env) -> None:
        if self.spec.satisfies("+python"):
            env.prepend_path("PYTHONPATH", self.prefix.share.metrikos.python)
