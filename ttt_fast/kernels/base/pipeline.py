"""How numba compiles our code. This and cache.py use its private parts, which is why its version has an upper bound."""

from typing import Any

from numba.core import compiler, compiler_machinery, lowering, typed_passes


class _Lower(lowering.Lower):
    def setup_function(self, description: Any) -> None:
        """Stops LLVM from unrolling or vectorizing loops.

        Ours are short, or are SIMD already. Treated that way, they run no faster and take far longer to compile.
        """
        super().setup_function(description)
        if not self.flags.forceinline:
            self.function.attributes.add("noinline")
        self.function.attributes.add("optsize")
        self.function.attributes.add("noimplicitfloat")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "ttt_fast_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> bool:
        """A part of a kernel is left as LLVM code, to be optimized once, with the whole kernel.

        numba would make machine code of it that nothing calls, and do so again within each part that uses it.
        """
        if not state.flags.no_cpython_wrapper:
            return bool(super().run_pass(state))
        state.flags.no_compile = True
        super().run_pass(state)
        library, handle = state.library, list[int]().copy  # numba wants some built-in function to know the part by
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        state.targetctx.insert_user_function(handle, state.cr.fndesc, [library])
        state.cr = state.cr._replace(cfunc=handle)
        return True


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, name) for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
