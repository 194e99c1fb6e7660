import Prover3D.Serve

def main (args : List String) : IO UInt32 := Prover3D.serve args
