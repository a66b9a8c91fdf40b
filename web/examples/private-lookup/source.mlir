// The server holds the records, and never
// learns which one is read.
func.func @main(%index: !FHE.eint<5>,
    %records: tensor<32xi64>)
    -> !FHE.eint<8> {
  %found = "FHE.apply_lookup_table"
    (%index, %records)
    : (!FHE.eint<5>, tensor<32xi64>)
    -> !FHE.eint<8>
  return %found : !FHE.eint<8>
}
