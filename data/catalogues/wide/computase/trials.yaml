format_version: 1
tools:
  computase_summarize_sequence: {arguments: {sequence: &gene ATGGCTGAATTCAAAGGCCTGACCGGATCCGTTCGTAAACTGTAA}}
  computase_reverse_complement: {arguments: {sequence: *gene}}
  computase_translate_sequence: {arguments: {sequence: *gene, table_id: 11}}
  computase_enumerate_orfs: {arguments: {sequence: *gene, start_codons: atg-only, min_length_nt: 30}}
  computase_scan_motif: {arguments: {sequence: *gene, motif: GAATTC, strand: forward}}
