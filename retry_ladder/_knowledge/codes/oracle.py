"""The codes of Oracle's server and of its Python driver."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "ORA-{}",
        SPECIFIC.codes(
            network="""02396 03113 03114 03135 12152 12153 12170 12535 12537 12541 12543 12547 12570 12571
            12583 17002 17008""",
            transient="""00018 00020 00028 00051 00054 00060 00376 01012 01033 01034 01089 01090 01092 01555
            02049 02391 04021 04061 04065 04068 06508 08103 08177 12516 12518 12519 12520 12528 12757 25408
            30006""",
            auth="01005 01017 01031 01045 28000 28001",
            resource="00942 01918 02289 04043",
            data="""00001 00932 01400 01407 01427 01438 01476 01722 01830 01840 01843 01847 01858 01861
            02290 02291 02292 12899 30926""",
            permanent="00947 00955 00972 01008 01036 01756 01795 06550 12154",
            never_passes="""00900 00901 00902 00903 00904 00905 00906 00907 00911 00913 00917 00918 00920
            00921 00922 00923 00933 00934 00936 00937 00938 00979""",
            unclear="12505 12514",  # a wrong name, or a database that has not registered yet
        ),
        pattern=r"ORA-(\d{5})",
    ),
    table("PLS-{}", SPECIFIC.codes(never_passes="00103"), pattern=r"PLS-(\d{5})"),
    table(
        "{}",
        SPECIFIC.codes(
            network="DPY-4011 DPY-4024 DPY-4033 DPI-1067 DPI-1080",
            transient="DPY-4005",
            auth="DPY-4001",
            permanent="DPY-3010 DPY-3015 DPY-4000 DPY-4008 DPY-4009 DPY-4010 DPY-4018 DPY-4027 DPI-1047",
        )
        | GENERAL.codes(network="DPY-6000 DPY-6005"),
        pattern=r"(DP[YI]-\d{4})",
    ),
)
