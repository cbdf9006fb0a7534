"""The kernels that `workbench lab` starts."""

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager


class LessonKernels(KernelSpecManager):
    """Jupyter's own kernels, of which Python's can say how to go on before any cell has imported the workbench."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        """Give the kernel of this name, as Jupyter does."""
        spec = super().get_kernel_spec(kernel_name)
        if kernel_name == NATIVE_KERNEL_NAME:
            spec.argv = [*spec.argv, "--ext=workbench.utils.display"]
        return spec
