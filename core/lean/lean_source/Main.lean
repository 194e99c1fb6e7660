prelude
import Prover3D
