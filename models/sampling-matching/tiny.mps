* sampling-matching. The optimum is the size of the largest witness.
* v_match_0: teach 1 by {H}
* v_match_1: teach 1 by {T}
* v_match_2: teach 1 by {H, T}
* v_match_3: teach 2 by {H}
* v_match_4: teach 2 by {T}
* v_match_5: teach 2 by {H, T}
* v_match_6: teach 3 by {H}
* v_match_7: teach 3 by {T}
* v_match_8: teach 3 by {H, T}
* v_uses_1: some witness has 1 example or more
* v_uses_2: some witness has 2 examples or more
* goal_objective: objective
* c_e_taught_0_: 1 has one witness
* c_e_taught_1_: 2 has one witness
* c_e_taught_2_: 3 has one witness
* c_u_distinct_0_: at most one concept takes {H}
* c_u_distinct_1_: at most one concept takes {T}
* c_u_distinct_2_: at most one concept takes {H, T}
* c_u_within_1_0_: within[1,0]
* c_u_within_1_1_: within[1,1]
* c_u_within_1_2_: within[1,2]
* c_u_within_2_0_: within[2,0]
* c_u_within_2_1_: within[2,1]
* c_u_within_2_2_: within[2,2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME coins-3-sampling-matching FREE
ROWS
 N  goal_objective
 E  c_e_taught_0_
 E  c_e_taught_1_
 E  c_e_taught_2_
 L  c_u_distinct_0_
 L  c_u_distinct_1_
 L  c_u_distinct_2_
 L  c_u_within_1_0_
 L  c_u_within_1_1_
 L  c_u_within_1_2_
 L  c_u_within_2_0_
 L  c_u_within_2_1_
 L  c_u_within_2_2_
COLUMNS
     v_match_0 c_e_taught_0_ 1
     v_match_0 c_u_distinct_0_ 1
     v_match_0 c_u_within_1_0_ 1
     v_match_1 c_e_taught_0_ 1
     v_match_1 c_u_distinct_1_ 1
     v_match_1 c_u_within_1_0_ 1
     v_match_2 c_e_taught_0_ 1
     v_match_2 c_u_distinct_2_ 1
     v_match_2 c_u_within_1_0_ 1
     v_match_2 c_u_within_2_0_ 1
     v_match_3 c_e_taught_1_ 1
     v_match_3 c_u_distinct_0_ 1
     v_match_3 c_u_within_1_1_ 1
     v_match_4 c_e_taught_1_ 1
     v_match_4 c_u_distinct_1_ 1
     v_match_4 c_u_within_1_1_ 1
     v_match_5 c_e_taught_1_ 1
     v_match_5 c_u_distinct_2_ 1
     v_match_5 c_u_within_1_1_ 1
     v_match_5 c_u_within_2_1_ 1
     v_match_6 c_e_taught_2_ 1
     v_match_6 c_u_distinct_0_ 1
     v_match_6 c_u_within_1_2_ 1
     v_match_7 c_e_taught_2_ 1
     v_match_7 c_u_distinct_1_ 1
     v_match_7 c_u_within_1_2_ 1
     v_match_8 c_e_taught_2_ 1
     v_match_8 c_u_distinct_2_ 1
     v_match_8 c_u_within_1_2_ 1
     v_match_8 c_u_within_2_2_ 1
     v_uses_1 goal_objective 1
     v_uses_1 c_u_within_1_0_ -1
     v_uses_1 c_u_within_1_1_ -1
     v_uses_1 c_u_within_1_2_ -1
     v_uses_2 goal_objective 1
     v_uses_2 c_u_within_2_0_ -1
     v_uses_2 c_u_within_2_1_ -1
     v_uses_2 c_u_within_2_2_ -1
RHS
     RHS c_e_taught_0_ 1
     RHS c_e_taught_1_ 1
     RHS c_e_taught_2_ 1
     RHS c_u_distinct_0_ 1
     RHS c_u_distinct_1_ 1
     RHS c_u_distinct_2_ 1
     RHS c_u_within_1_0_ 0
     RHS c_u_within_1_1_ 0
     RHS c_u_within_1_2_ 0
     RHS c_u_within_2_0_ 0
     RHS c_u_within_2_1_ 0
     RHS c_u_within_2_2_ 0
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
 BV BOUND v_uses_1
 BV BOUND v_uses_2
ENDATA
