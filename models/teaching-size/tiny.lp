\ teaching-size. The optimum is the size of the largest witness.
\ goal_objective: objective
\ v_uses_1: some witness has size 1 or more
\ v_uses_2: some witness has size 2 or more
\ c_l_taught_: taught
\ v_match_0: teach ('concept', '{}') by ('witness', ())
\ v_match_1: teach ('concept', '{}') by ('witness', ((1, False),))
\ v_match_2: teach ('concept', '{}') by ('witness', ((2, False),))
\ v_match_3: teach ('concept', '{}') by ('witness', ((1, False), (2, False)))
\ v_match_4: teach ('concept', '{1}') by ('witness', ())
\ v_match_5: teach ('concept', '{1}') by ('witness', ((2, False),))
\ v_match_6: teach ('concept', '{1}') by ('witness', ((1, True),))
\ v_match_7: teach ('concept', '{1}') by ('witness', ((1, True), (2, False)))
\ v_match_8: teach ('concept', '{2}') by ('witness', ())
\ v_match_9: teach ('concept', '{2}') by ('witness', ((1, False),))
\ v_match_10: teach ('concept', '{2}') by ('witness', ((2, True),))
\ v_match_11: teach ('concept', '{2}') by ('witness', ((1, False), (2, True)))
\ v_match_12: teach ('concept', '{1,2}') by ('witness', ())
\ v_match_13: teach ('concept', '{1,2}') by ('witness', ((1, True),))
\ v_match_14: teach ('concept', '{1,2}') by ('witness', ((2, True),))
\ v_match_15: teach ('concept', '{1,2}') by ('witness', ((1, True), (2, True))
\     )
\ c_u_onewitness_0_: ('concept', '{}') has at most one witness
\ c_u_onewitness_1_: ('concept', '{1}') has at most one witness
\ c_u_onewitness_2_: ('concept', '{2}') has at most one witness
\ c_u_onewitness_3_: ('concept', '{1,2}') has at most one witness
\ c_u_distinct_0_: at most one concept takes ('witness', ())
\ v_uses_0: some witness has size 0 or more
\ c_u_distinct_1_: at most one concept takes ('witness', ((1, False),))
\ c_u_distinct_2_: at most one concept takes ('witness', ((2, False),))
\ c_u_distinct_3_: at most one concept takes ('witness', ((1, False), (2, Fals
\     e)))
\ c_u_distinct_4_: at most one concept takes ('witness', ((1, True),))
\ c_u_distinct_5_: at most one concept takes ('witness', ((1, True), (2, False
\     )))
\ c_u_distinct_6_: at most one concept takes ('witness', ((2, True),))
\ c_u_distinct_7_: at most one concept takes ('witness', ((1, False), (2, True
\     )))
\ c_u_distinct_8_: at most one concept takes ('witness', ((1, True), (2, True)
\     ))
\ c_u_inorder_1_: in_order[1]
\ c_u_inorder_2_: in_order[2]
\* Source Pyomo model name=teaching-size *\

min 
goal_objective:
+1 v_uses_1
+1 v_uses_2

s.t.

c_l_taught_:
+1 v_match_0
+1 v_match_1
+1 v_match_2
+1 v_match_3
+1 v_match_4
+1 v_match_5
+1 v_match_6
+1 v_match_7
+1 v_match_8
+1 v_match_9
+1 v_match_10
+1 v_match_11
+1 v_match_12
+1 v_match_13
+1 v_match_14
+1 v_match_15
>= 4

c_u_onewitness_0_:
+1 v_match_0
+1 v_match_1
+1 v_match_2
+1 v_match_3
<= 1

c_u_onewitness_1_:
+1 v_match_4
+1 v_match_5
+1 v_match_6
+1 v_match_7
<= 1

c_u_onewitness_2_:
+1 v_match_8
+1 v_match_9
+1 v_match_10
+1 v_match_11
<= 1

c_u_onewitness_3_:
+1 v_match_12
+1 v_match_13
+1 v_match_14
+1 v_match_15
<= 1

c_u_distinct_0_:
-1 v_uses_0
+1 v_match_0
+1 v_match_4
+1 v_match_8
+1 v_match_12
<= 0

c_u_distinct_1_:
-1 v_uses_1
+1 v_match_1
+1 v_match_9
<= 0

c_u_distinct_2_:
-1 v_uses_1
+1 v_match_2
+1 v_match_5
<= 0

c_u_distinct_3_:
-1 v_uses_2
+1 v_match_3
<= 0

c_u_distinct_4_:
-1 v_uses_1
+1 v_match_6
+1 v_match_13
<= 0

c_u_distinct_5_:
-1 v_uses_2
+1 v_match_7
<= 0

c_u_distinct_6_:
-1 v_uses_1
+1 v_match_10
+1 v_match_14
<= 0

c_u_distinct_7_:
-1 v_uses_2
+1 v_match_11
<= 0

c_u_distinct_8_:
-1 v_uses_2
+1 v_match_15
<= 0

c_u_inorder_1_:
-1 v_uses_0
+1 v_uses_1
<= 0

c_u_inorder_2_:
-1 v_uses_1
+1 v_uses_2
<= 0

bounds
   0 <= v_uses_0 <= 1
   0 <= v_uses_1 <= 1
   0 <= v_uses_2 <= 1
   0 <= v_match_0 <= 1
   0 <= v_match_1 <= 1
   0 <= v_match_2 <= 1
   0 <= v_match_3 <= 1
   0 <= v_match_4 <= 1
   0 <= v_match_5 <= 1
   0 <= v_match_6 <= 1
   0 <= v_match_7 <= 1
   0 <= v_match_8 <= 1
   0 <= v_match_9 <= 1
   0 <= v_match_10 <= 1
   0 <= v_match_11 <= 1
   0 <= v_match_12 <= 1
   0 <= v_match_13 <= 1
   0 <= v_match_14 <= 1
   0 <= v_match_15 <= 1
binary
  v_uses_0
  v_uses_1
  v_uses_2
  v_match_0
  v_match_1
  v_match_2
  v_match_3
  v_match_4
  v_match_5
  v_match_6
  v_match_7
  v_match_8
  v_match_9
  v_match_10
  v_match_11
  v_match_12
  v_match_13
  v_match_14
  v_match_15
end
