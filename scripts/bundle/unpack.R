# Writes the R packages' objects as plain tables, for build.py.
suppressMessages(library(Biobase))
save_table <- function(table, name) write.csv(table, paste0(name, ".csv"))
site <- "deb/usr/lib/R/site-library/"

load(paste0(site, "ALL/data/ALL.rda"))
save_table(exprs(ALL), "all")
save_table(pData(ALL), "all_clinical")
probes <- get(load(paste0(site, "annotate/data/hgu95All.rda")))
save_table(data.frame(entrez = sapply(as.list(probes), `[`, 1)), "all_probes")

load(paste0(site, "bladderbatch/data/bladderdata.rda"))
save_table(exprs(bladderEset), "bladder")
save_table(pData(bladderEset), "bladder_clinical")

invisible(lazyLoad("conda/lib/R/library/pathfindR.data/R/sysdata"))
save_table(data.frame(a = rep(names(string_adj_list), lengths(string_adj_list)), b = unlist(string_adj_list, use.names = FALSE)), "string")

invisible(lazyLoad("conda/lib/R/library/msigdbr/R/sysdata"))
save_table(msigdbr_genesets, "sets")
save_table(merge(msigdbr_geneset_genes, msigdbr_genes[c("gene_id", "human_entrez_gene", "human_gene_symbol")]), "set_genes")
