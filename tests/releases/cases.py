"""Command lines that use every command and flag of every release, on the files of inputs.py.

What a line prints must be as it was, so each prints only what is defined: a model's decision values and not its
multipliers, sorted centres and not their order. It must also write the same files, and exit with the same code.
"""

from collections import namedtuple

# With a tolerance of 0, every byte counts.
Case = namedtuple("Case", "line tolerance code", defaults=[0, 0])

# Two solvers that stop at `-e 0.00001` agree to this, and so does prediction in f32 and in f64.
SVM_TOLERANCE = 1e-3
# Sums of f32 values in another order.
CLUSTER_TOLERANCE = 1e-5


def training(flags, data="classes", prediction_flags=""):
    return Case(
        f"kernwerk svm-train -e 0.00001 {flags} {data} model > /dev/null; "
        f"kernwerk svm-predict {prediction_flags} --decision-values values {data} model out; cat out values",
        SVM_TOLERANCE,
    )


def clustering(arguments):
    return Case(
        f"kernwerk cluster {arguments} --centres centres --labels labels | sed -n 1p; sort -n centres; "
        # Numbers the centres in the order of their first rows.
        "awk '!($1 in seen) { seen[$1] = count++ } { print seen[$1] }' labels",
        CLUSTER_TOLERANCE,
    )


def stepping(flags):
    return Case(f"kernwerk field field.npy out.npy {flags}; cat out.npy")


GENERAL = [
    Case("kernwerk --version | cut -d ' ' -f 1; kernwerk -V > /dev/null"),
    Case("for help in --help -h help; do kernwerk $help | grep -c ^Usage; done"),
    Case("kernwerk devices | grep -o '^cpu'"),
    Case("kernwerk --device cpu --threads 2 --memory-limit 64M --stats stats nqueens 8; tr -d '0-9.' < stats"),
    Case("kernwerk nqueens 8 --device auto --threads 1"),
    Case("kernwerk nqueens 8 --no-such-flag", code=2),
    Case("kernwerk svm-train no-such-file", code=1),
]

SVM = [
    *(training(f"-t {kernel}") for kernel in [0, 2, 3, 5, 6, 7]),
    training("-t 1 -d 2 -g 0.5 -r 1"),
    training("-t 4", "precomputed"),
    training("-s 1 -n 0.3 -m 10 -h 0"),
    training("-s 3 -p 0.05 -c 2", "targets"),
    training("-s 4 -n 0.4 -q", "targets", "-q"),
    training("-c 0.1 -w1 5 -w2 0.5 -W weights"),
    training("--row-weights weights --one-against-rest --max-iterations 100000"),
    training("-b 1 --seed 3", prediction_flags="-b 1"),
    # One-class rows on the boundary have a decision value of about 0, so their labels are not defined.
    Case(
        "kernwerk svm-train -q -s 2 -n 0.2 -e 0.00001 classes; "
        "kernwerk svm-predict -q --decision-values values classes classes.model out; cat values",
        SVM_TOLERANCE,
    ),
    Case("kernwerk svm-train -q -v 3 classes; kernwerk svm-train -q -s 3 -e 0.00001 -v 3 targets", SVM_TOLERANCE),
    Case("kernwerk svm-train -q --grid --heat-map map.svg classes model; grep -c '<svg' map.svg"),
    Case("kernwerk svm-train --log2c -1,1,1 --log2g 1,-1,-2 classes model | grep accuracy"),
    Case("kernwerk svm-scale -l -2 -u 3 -y 0 1 -s saved targets; cat saved"),
    Case("kernwerk svm-scale -r ranges classes"),
]

CLUSTER = [
    clustering("points.csv --k 3 --header --seed 4"),
    clustering("points.npy --k 3..3 --passes 2"),
    clustering("points.raw --k 3 --dim 2"),
    clustering("- --k 3 < points.csv"),
    Case("kernwerk cluster points.csv --k 2..5 --centers centres --plot plot.svg > /dev/null; grep -c '<svg' plot.svg"),
    Case("kernwerk streamcluster 5 10 4 2000 500 200 none out 1; cat out"),
    Case("kernwerk streamcluster 2 5 2 0 100 100 points.raw out 2; cat out"),
    Case("kernwerk streamcluster 2 5 2 0 300 100 - out 1 < points.raw; cat out"),
]

NQUEENS = [
    Case("kernwerk nqueens 11 --distinct"),
    Case("kernwerk nqueens 9 --queen 0,1 --queen 4,4"),
    Case("kernwerk nqueens 7 --list"),
    Case("for shard in 0 1 2; do kernwerk nqueens 14 --shard $shard/3; done"),
    Case("kernwerk nqueens 12 --devices cpu --checkpoint saved"),
    Case("kernwerk nqueens 29", code=1),
]

FIELD = [
    *(stepping(f"--edges {rule} --diffusion 0.3 --evaporation 0.01 --steps 9") for rule in ["torus", "clamp", "keep"]),
    stepping("--edges sink --walls --neighbours 4"),
    stepping("--neighbors 8"),
    Case("kernwerk field - out.npy --picture out.png < field.npy; cat out.npy; head -c 24 out.png"),
    Case("kernwerk field field.npy field.npy --steps 2; cat field.npy"),
]

LAC = [
    Case("kernwerk lac train.csv test.csv"),
    Case("kernwerk lac train.csv test.csv --max-items 2 --min-count 2 --min-support 0.1 --min-conf 0.6 --score sum"),
    Case("kernwerk lac train.csv test.csv --header --class first --skip-missing --score average"),
    Case("kernwerk lac bare.csv bare.csv --no-header --class 4 --tune"),
    Case("kernwerk lac items.txt items.txt"),
    Case("kernwerk lac train.csv test.csv --details details --rules rules --top 2; cat details rules", 1e-9),
]

SYNC = [
    Case("kernwerk sync diff stale/data.bin tree/data.bin --block-size 4K"),
    Case("kernwerk sync diff stale/data.bin tree/data.bin --sliding"),
    Case("kernwerk sync diff stale tree"),
    Case("kernwerk sync sign tree --block-size 4096; kernwerk sync pull tree stale --jobs 2; cat stale/data.bin"),
    Case("kernwerk sync sign tree --pattern '.*\\.txt'; kernwerk sync pull tree copy; cat copy/folder/*"),
    Case("kernwerk sync sign tree; kernwerk sync pull $URL/tree copy --timeout 60 > /dev/null; cat copy/data.bin"),
]

CASES = GENERAL + SVM + CLUSTER + NQUEENS + FIELD + LAC + SYNC
