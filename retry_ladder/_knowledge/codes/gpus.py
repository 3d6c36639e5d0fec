"""NVIDIA's errors. After a fault of the hardware, the next try may get another device."""

from ..table import SPECIFIC, table

TABLES = (
    table(
        'CUDA\'s "{}"',
        SPECIFIC.phrases(
            transient="""uncorrectable ecc error | uncorrectable nvlink error
            over nvlink or a hardware error | busy or unavailable | fallen off the bus | gpu is lost
            system not yet initialized""",
            permanent="""no kernel image is available | driver version is insufficient
            not compiled with cuda | driver on your system is too old | could not select device driver""",
        ),
    ),
)
