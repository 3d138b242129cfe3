* teaching-size. The optimum is the size of the largest witness.
* v_match_0: teach ('concept', '{}') by ('witness', ())
* v_match_1: teach ('concept', '{}') by ('witness', ((1, False),))
* v_match_2: teach ('concept', '{}') by ('witness', ((2, False),))
* v_match_3: teach ('concept', '{}') by ('witness', ((1, False), (2, False)))
* v_match_4: teach ('concept', '{1}') by ('witness', ())
* v_match_5: teach ('concept', '{1}') by ('witness', ((2, False),))
* v_match_6: teach ('concept', '{1}') by ('witness', ((1, True),))
* v_match_7: teach ('concept', '{1}') by ('witness', ((1, True), (2, False)))
* v_match_8: teach ('concept', '{2}') by ('witness', ())
* v_match_9: teach ('concept', '{2}') by ('witness', ((1, False),))
* v_match_10: teach ('concept', '{2}') by ('witness', ((2, True),))
* v_match_11: teach ('concept', '{2}') by ('witness', ((1, False), (2, True)))
* v_match_12: teach ('concept', '{1,2}') by ('witness', ())
* v_match_13: teach ('concept', '{1,2}') by ('witness', ((1, True),))
* v_match_14: teach ('concept', '{1,2}') by ('witness', ((2, True),))
* v_match_15: teach ('concept', '{1,2}') by ('witness', ((1, True), (2, True))
*     )
* v_uses_0: some witness has size 0 or more
* v_uses_1: some witness has size 1 or more
* v_uses_2: some witness has size 2 or more
* goal_objective: objective
* c_l_taught_: taught
* c_u_onewitness_0_: ('concept', '{}') has at most one witness
* c_u_onewitness_1_: ('concept', '{1}') has at most one witness
* c_u_onewitness_2_: ('concept', '{2}') has at most one witness
* c_u_onewitness_3_: ('concept', '{1,2}') has at most one witness
* c_u_distinct_0_: at most one concept takes ('witness', ())
* c_u_distinct_1_: at most one concept takes ('witness', ((1, False),))
* c_u_distinct_2_: at most one concept takes ('witness', ((2, False),))
* c_u_distinct_3_: at most one concept takes ('witness', ((1, False), (2, Fals
*     e)))
* c_u_distinct_4_: at most one concept takes ('witness', ((1, True),))
* c_u_distinct_5_: at most one concept takes ('witness', ((1, True), (2, False
*     )))
* c_u_distinct_6_: at most one concept takes ('witness', ((2, True),))
* c_u_distinct_7_: at most one concept takes ('witness', ((1, False), (2, True
*     )))
* c_u_distinct_8_: at most one concept takes ('witness', ((1, True), (2, True)
*     ))
* c_u_inorder_1_: in_order[1]
* c_u_inorder_2_: in_order[2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME teaching-size FREE
ROWS
 N  goal_objective
 G  c_l_taught_
 L  c_u_onewitness_0_
 L  c_u_onewitness_1_
 L  c_u_onewitness_2_
 L  c_u_onewitness_3_
 L  c_u_distinct_0_
 L  c_u_distinct_1_
 L  c_u_distinct_2_
 L  c_u_distinct_3_
 L  c_u_distinct_4_
 L  c_u_distinct_5_
 L  c_u_distinct_6_
 L  c_u_distinct_7_
 L  c_u_distinct_8_
 L  c_u_inorder_1_
 L  c_u_inorder_2_
COLUMNS
     v_match_0 c_l_taught_ 1
     v_match_0 c_u_onewitness_0_ 1
     v_match_0 c_u_distinct_0_ 1
     v_match_1 c_l_taught_ 1
     v_match_1 c_u_onewitness_0_ 1
     v_match_1 c_u_distinct_1_ 1
     v_match_2 c_l_taught_ 1
     v_match_2 c_u_onewitness_0_ 1
     v_match_2 c_u_distinct_2_ 1
     v_match_3 c_l_taught_ 1
     v_match_3 c_u_onewitness_0_ 1
     v_match_3 c_u_distinct_3_ 1
     v_match_4 c_l_taught_ 1
     v_match_4 c_u_onewitness_1_ 1
     v_match_4 c_u_distinct_0_ 1
     v_match_5 c_l_taught_ 1
     v_match_5 c_u_onewitness_1_ 1
     v_match_5 c_u_distinct_2_ 1
     v_match_6 c_l_taught_ 1
     v_match_6 c_u_onewitness_1_ 1
     v_match_6 c_u_distinct_4_ 1
     v_match_7 c_l_taught_ 1
     v_match_7 c_u_onewitness_1_ 1
     v_match_7 c_u_distinct_5_ 1
     v_match_8 c_l_taught_ 1
     v_match_8 c_u_onewitness_2_ 1
     v_match_8 c_u_distinct_0_ 1
     v_match_9 c_l_taught_ 1
     v_match_9 c_u_onewitness_2_ 1
     v_match_9 c_u_distinct_1_ 1
     v_match_10 c_l_taught_ 1
     v_match_10 c_u_onewitness_2_ 1
     v_match_10 c_u_distinct_6_ 1
     v_match_11 c_l_taught_ 1
     v_match_11 c_u_onewitness_2_ 1
     v_match_11 c_u_distinct_7_ 1
     v_match_12 c_l_taught_ 1
     v_match_12 c_u_onewitness_3_ 1
     v_match_12 c_u_distinct_0_ 1
     v_match_13 c_l_taught_ 1
     v_match_13 c_u_onewitness_3_ 1
     v_match_13 c_u_distinct_4_ 1
     v_match_14 c_l_taught_ 1
     v_match_14 c_u_onewitness_3_ 1
     v_match_14 c_u_distinct_6_ 1
     v_match_15 c_l_taught_ 1
     v_match_15 c_u_onewitness_3_ 1
     v_match_15 c_u_distinct_8_ 1
     v_uses_0 c_u_distinct_0_ -1
     v_uses_0 c_u_inorder_1_ -1
     v_uses_1 goal_objective 1
     v_uses_1 c_u_distinct_1_ -1
     v_uses_1 c_u_distinct_2_ -1
     v_uses_1 c_u_distinct_4_ -1
     v_uses_1 c_u_distinct_6_ -1
     v_uses_1 c_u_inorder_1_ 1
     v_uses_1 c_u_inorder_2_ -1
     v_uses_2 goal_objective 1
     v_uses_2 c_u_distinct_3_ -1
     v_uses_2 c_u_distinct_5_ -1
     v_uses_2 c_u_distinct_7_ -1
     v_uses_2 c_u_distinct_8_ -1
     v_uses_2 c_u_inorder_2_ 1
RHS
     RHS c_l_taught_ 4
     RHS c_u_onewitness_0_ 1
     RHS c_u_onewitness_1_ 1
     RHS c_u_onewitness_2_ 1
     RHS c_u_onewitness_3_ 1
     RHS c_u_distinct_0_ 0
     RHS c_u_distinct_1_ 0
     RHS c_u_distinct_2_ 0
     RHS c_u_distinct_3_ 0
     RHS c_u_distinct_4_ 0
     RHS c_u_distinct_5_ 0
     RHS c_u_distinct_6_ 0
     RHS c_u_distinct_7_ 0
     RHS c_u_distinct_8_ 0
     RHS c_u_inorder_1_ 0
     RHS c_u_inorder_2_ 0
BOUNDS
 BV BOUND v_match_0
 BV BOUND v_match_1
 BV BOUND v_match_2
 BV BOUND v_match_3
 BV BOUND v_match_4
 BV BOUND v_match_5
 BV BOUND v_match_6
 BV BOUND v_match_7
 BV BOUND v_match_8
 BV BOUND v_match_9
 BV BOUND v_match_10
 BV BOUND v_match_11
 BV BOUND v_match_12
 BV BOUND v_match_13
 BV BOUND v_match_14
 BV BOUND v_match_15
 BV BOUND v_uses_0
 BV BOUND v_uses_1
 BV BOUND v_uses_2
ENDATA
