"""Seconds for rustscenic's GRNBoost2 among the regulators alone: grnboost.py STUDY_FOLDER REGULATORS MATRIX_TO_WRITE."""

import json
import sys
import time

import pandas as pd
from rustscenic import grn


def main(study: str, regulator_file: str, matrix_file: str) -> None:
    expression = pd.read_csv(f"{study}/expression.tsv.gz", sep="\t", index_col=0)
    clinical = pd.read_csv(f"{study}/clinical.tsv", sep="\t", index_col=0)
    is_regulator = expression.index.isin(pd.read_csv(regulator_file, sep="\t").symbol)
    regulators = expression.loc[is_regulator, clinical.index[clinical.group == "tumour"]]
    regulators.to_csv(matrix_file, sep="\t")
    started = time.process_time()
    grn.infer(regulators.T, regulators.index, verbose=False)
    print(json.dumps(time.process_time() - started))


main(*sys.argv[1:])
