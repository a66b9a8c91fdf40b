func.func @f(%t: tensor<?x?xi8>, %i: index, %j: index, %n: index) -> tensor<?x4xi8> {
  %0 = tensor.extract_slice %t[%i, %j] [%n, 4] [1, 1] : tensor<?x?xi8> to tensor<?x4xi8>
  return %0 : tensor<?x4xi8>
}
