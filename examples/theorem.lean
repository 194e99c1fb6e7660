/-! Open this with `prover3d tui examples/theorem.lean`, and press `s` to search. -/

def sumTo : Nat → Nat
  | 0 => 0
  | n + 1 => sumTo n + (n + 1)

/-- Gauss's sum. -/
theorem sumTo_formula (n : Nat) : 2 * sumTo n = n * (n + 1) := by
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

def sort : List Nat → List Nat
  | [] => []
  | a :: rest => insertSorted a (sort rest)

theorem mem_insertSorted (a x : Nat) (xs : List Nat) : x ∈ insertSorted a xs ↔ x = a ∨ x ∈ xs := by
  sorry

/-- This one needs the theorem above. -/
theorem mem_sort (x : Nat) (xs : List Nat) : x ∈ sort xs ↔ x ∈ xs := by
  sorry

theorem three_dvd (n : Nat) : 3 ∣ 4 ^ n + 2 := by
  sorry
