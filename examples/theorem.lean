/-! Open this with `prover3d tui examples/theorem.lean`, and press `s` to search. -/

inductive Even : Nat → Prop where
  | zero : Even 0
  | step {n : Nat} : Even n → Even (n + 2)

/-- The induction is on a proof. -/
theorem Even.add {m n : Nat} (hm : Even m) (hn : Even n) : Even (m + n) := by
  sorry

def sumTo : Nat → Nat
  | 0 => 0
  | n + 1 => sumTo n + (n + 1)

/-- Gauss's sum. -/
theorem sumTo_formula (n : Nat) : 2 * sumTo n = n * (n + 1) := by
  sorry

def cubesTo : Nat → Nat
  | 0 => 0
  | n + 1 => cubesTo n + (n + 1) ^ 3

/-- Nicomachus's theorem. It needs the one above, so write that first. -/
theorem cubesTo_eq (n : Nat) : cubesTo n = sumTo n ^ 2 := by
  sorry

inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (value : α) (right : Tree α)

namespace Tree

def mirror : Tree α → Tree α
  | leaf => leaf
  | node l v r => node r.mirror v l.mirror

def toList : Tree α → List α
  | leaf => []
  | node l v r => l.toList ++ v :: r.toList

def size : Tree α → Nat
  | leaf => 0
  | node l _ r => l.size + 1 + r.size

def height : Tree α → Nat
  | leaf => 0
  | node l _ r => max l.height r.height + 1

theorem toList_mirror (t : Tree α) : t.mirror.toList = t.toList.reverse := by
  sorry

theorem height_le_size (t : Tree α) : t.height ≤ t.size := by
  sorry

end Tree

def reverseOnto : List α → List α → List α
  | [], done => done
  | x :: xs, done => reverseOnto xs (x :: done)

/-- The induction goes through only if `done` may vary. -/
theorem reverseOnto_eq (xs done : List α) : reverseOnto xs done = xs.reverse ++ done := by
  sorry

def insertSorted (a : Nat) : List Nat → List Nat
  | [] => [a]
  | b :: rest => if a ≤ b then a :: b :: rest else b :: insertSorted a rest

theorem mem_insertSorted (a x : Nat) (xs : List Nat) : x ∈ insertSorted a xs ↔ x = a ∨ x ∈ xs := by
  sorry

/-- This one needs the theorem above, too. -/
theorem insertSorted_sorted (a : Nat) (xs : List Nat) (h : xs.Pairwise (· ≤ ·)) :
    (insertSorted a xs).Pairwise (· ≤ ·) := by
  sorry
