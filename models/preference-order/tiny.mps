* preference-order. The optimum is the teaching dimension.
* v_show_0_0: the witness of '{1}' shows 1
* v_show_0_1: the witness of '{1}' shows 2
* v_show_1_0: the witness of '{2}' shows 1
* v_show_1_1: the witness of '{2}' shows 2
* v_show_2_0: the witness of '{}' shows 1
* v_show_2_1: the witness of '{}' shows 2
* v_size: the size of the largest witness
* v_beats_0_1: '{1}' is preferred to '{2}'
* v_beats_0_2: '{1}' is preferred to '{}'
* v_beats_1_0: '{2}' is preferred to '{1}'
* v_beats_1_2: '{2}' is preferred to '{}'
* v_beats_2_0: '{}' is preferred to '{1}'
* v_beats_2_1: '{}' is preferred to '{2}'
* v_rank_0: how much '{1}' is preferred
* v_rank_1: how much '{2}' is preferred
* v_rank_2: how much '{}' is preferred
* goal_objective: objective
* c_u_within_0_: the witness of '{1}' is within that size
* c_u_within_1_: the witness of '{2}' is within that size
* c_u_within_2_: the witness of '{}' is within that size
* c_l_separates_0_1_: tell '{1}' from '{2}'
* c_l_separates_0_2_: tell '{1}' from '{}'
* c_l_separates_1_0_: tell '{2}' from '{1}'
* c_l_separates_1_2_: tell '{2}' from '{}'
* c_l_separates_2_0_: tell '{}' from '{1}'
* c_l_separates_2_1_: tell '{}' from '{2}'
* c_l_ranks_0_1_: ranks[0,1]
* c_l_ranks_0_2_: ranks[0,2]
* c_l_ranks_1_0_: ranks[1,0]
* c_l_ranks_1_2_: ranks[1,2]
* c_l_ranks_2_0_: ranks[2,0]
* c_l_ranks_2_1_: ranks[2,1]
* c_u_oneway_0_1_: one_way[0,1]
* c_u_oneway_0_2_: one_way[0,2]
* c_u_oneway_1_2_: one_way[1,2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME singletons-empty-2-preference-order FREE
ROWS
 N  goal_objective
 L  c_u_within_0_
 L  c_u_within_1_
 L  c_u_within_2_
 G  c_l_separates_0_1_
 G  c_l_separates_0_2_
 G  c_l_separates_1_0_
 G  c_l_separates_1_2_
 G  c_l_separates_2_0_
 G  c_l_separates_2_1_
 G  c_l_ranks_0_1_
 G  c_l_ranks_0_2_
 G  c_l_ranks_1_0_
 G  c_l_ranks_1_2_
 G  c_l_ranks_2_0_
 G  c_l_ranks_2_1_
 L  c_u_oneway_0_1_
 L  c_u_oneway_0_2_
 L  c_u_oneway_1_2_
COLUMNS
     v_show_0_0 c_u_within_0_ 1
     v_show_0_0 c_l_separates_0_1_ 1
     v_show_0_0 c_l_separates_0_2_ 1
     v_show_0_1 c_u_within_0_ 1
     v_show_0_1 c_l_separates_0_1_ 1
     v_show_1_0 c_u_within_1_ 1
     v_show_1_0 c_l_separates_1_0_ 1
     v_show_1_1 c_u_within_1_ 1
     v_show_1_1 c_l_separates_1_0_ 1
     v_show_1_1 c_l_separates_1_2_ 1
     v_show_2_0 c_u_within_2_ 1
     v_show_2_0 c_l_separates_2_0_ 1
     v_show_2_1 c_u_within_2_ 1
     v_show_2_1 c_l_separates_2_1_ 1
     v_size goal_objective 1
     v_size c_u_within_0_ -1
     v_size c_u_within_1_ -1
     v_size c_u_within_2_ -1
     v_beats_0_1 c_l_separates_0_1_ 1
     v_beats_0_1 c_l_ranks_0_1_ -3
     v_beats_0_1 c_u_oneway_0_1_ 1
     v_beats_0_2 c_l_separates_0_2_ 1
     v_beats_0_2 c_l_ranks_0_2_ -3
     v_beats_0_2 c_u_oneway_0_2_ 1
     v_beats_1_0 c_l_separates_1_0_ 1
     v_beats_1_0 c_l_ranks_1_0_ -3
     v_beats_1_0 c_u_oneway_0_1_ 1
     v_beats_1_2 c_l_separates_1_2_ 1
     v_beats_1_2 c_l_ranks_1_2_ -3
     v_beats_1_2 c_u_oneway_1_2_ 1
     v_beats_2_0 c_l_separates_2_0_ 1
     v_beats_2_0 c_l_ranks_2_0_ -3
     v_beats_2_0 c_u_oneway_0_2_ 1
     v_beats_2_1 c_l_separates_2_1_ 1
     v_beats_2_1 c_l_ranks_2_1_ -3
     v_beats_2_1 c_u_oneway_1_2_ 1
     v_rank_0 c_l_ranks_0_1_ 1
     v_rank_0 c_l_ranks_0_2_ 1
     v_rank_0 c_l_ranks_1_0_ -1
     v_rank_0 c_l_ranks_2_0_ -1
     v_rank_1 c_l_ranks_0_1_ -1
     v_rank_1 c_l_ranks_1_0_ 1
     v_rank_1 c_l_ranks_1_2_ 1
     v_rank_1 c_l_ranks_2_1_ -1
     v_rank_2 c_l_ranks_0_2_ -1
     v_rank_2 c_l_ranks_1_2_ -1
     v_rank_2 c_l_ranks_2_0_ 1
     v_rank_2 c_l_ranks_2_1_ 1
RHS
     RHS c_u_within_0_ 0
     RHS c_u_within_1_ 0
     RHS c_u_within_2_ 0
     RHS c_l_separates_0_1_ 1
     RHS c_l_separates_0_2_ 1
     RHS c_l_separates_1_0_ 1
     RHS c_l_separates_1_2_ 1
     RHS c_l_separates_2_0_ 1
     RHS c_l_separates_2_1_ 1
     RHS c_l_ranks_0_1_ -2
     RHS c_l_ranks_0_2_ -2
     RHS c_l_ranks_1_0_ -2
     RHS c_l_ranks_1_2_ -2
     RHS c_l_ranks_2_0_ -2
     RHS c_l_ranks_2_1_ -2
     RHS c_u_oneway_0_1_ 1
     RHS c_u_oneway_0_2_ 1
     RHS c_u_oneway_1_2_ 1
BOUNDS
 BV BOUND v_show_0_0
 BV BOUND v_show_0_1
 BV BOUND v_show_1_0
 BV BOUND v_show_1_1
 BV BOUND v_show_2_0
 BV BOUND v_show_2_1
 LI BOUND v_size 0
 UI BOUND v_size 2
 BV BOUND v_beats_0_1
 BV BOUND v_beats_0_2
 BV BOUND v_beats_1_0
 BV BOUND v_beats_1_2
 BV BOUND v_beats_2_0
 BV BOUND v_beats_2_1
 LO BOUND v_rank_0 0
 UP BOUND v_rank_0 2
 LO BOUND v_rank_1 0
 UP BOUND v_rank_1 2
 LO BOUND v_rank_2 0
 UP BOUND v_rank_2 2
ENDATA
