* preference-order. The optimum is the teaching dimension.
* v_show_n1: the witness of '{1}' shows 1
* v_show_n2: the witness of '{1}' shows 2
* v_show_n3: the witness of '{2}' shows 1
* v_show_n4: the witness of '{2}' shows 2
* v_show_n5: the witness of '{}' shows 1
* v_show_n6: the witness of '{}' shows 2
* v_size_n1: the size of the largest witness
* v_beats_n1: '{1}' is preferred to '{2}'
* v_beats_n2: '{1}' is preferred to '{}'
* v_beats_n3: '{2}' is preferred to '{1}'
* v_beats_n4: '{2}' is preferred to '{}'
* v_beats_n5: '{}' is preferred to '{1}'
* v_beats_n6: '{}' is preferred to '{2}'
* v_rank_0: how much '{1}' is preferred
* v_rank_1: how much '{2}' is preferred
* v_rank_2: how much '{}' is preferred
* goal_objective_n1: objective
* c_u_within_0_: the witness of '{1}' is within that size
* c_u_within_1_: the witness of '{2}' is within that size
* c_u_within_2_: the witness of '{}' is within that size
* c_l_separates_n1_: tell '{1}' from '{2}'
* c_l_separates_n2_: tell '{1}' from '{}'
* c_l_separates_n3_: tell '{2}' from '{1}'
* c_l_separates_n4_: tell '{2}' from '{}'
* c_l_separates_n5_: tell '{}' from '{1}'
* c_l_separates_n6_: tell '{}' from '{2}'
* c_l_ranks_n1_: ranks[0,1]
* c_l_ranks_n2_: ranks[0,2]
* c_l_ranks_n3_: ranks[1,0]
* c_l_ranks_n4_: ranks[1,2]
* c_l_ranks_n5_: ranks[2,0]
* c_l_ranks_n6_: ranks[2,1]
* c_u_oneway_n1_: one_way[0,1]
* c_u_oneway_n2_: one_way[0,2]
* c_u_oneway_n3_: one_way[1,2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME teachopt FREE
ROWS
 N  goal_objective_n1
 L  c_u_within_0_
 L  c_u_within_1_
 L  c_u_within_2_
 G  c_l_separates_n1_
 G  c_l_separates_n2_
 G  c_l_separates_n3_
 G  c_l_separates_n4_
 G  c_l_separates_n5_
 G  c_l_separates_n6_
 G  c_l_ranks_n1_
 G  c_l_ranks_n2_
 G  c_l_ranks_n3_
 G  c_l_ranks_n4_
 G  c_l_ranks_n5_
 G  c_l_ranks_n6_
 L  c_u_oneway_n1_
 L  c_u_oneway_n2_
 L  c_u_oneway_n3_
COLUMNS
     v_show_n1 c_u_within_0_ 1
     v_show_n1 c_l_separates_n1_ 1
     v_show_n1 c_l_separates_n2_ 1
     v_show_n2 c_u_within_0_ 1
     v_show_n2 c_l_separates_n1_ 1
     v_show_n3 c_u_within_1_ 1
     v_show_n3 c_l_separates_n3_ 1
     v_show_n4 c_u_within_1_ 1
     v_show_n4 c_l_separates_n3_ 1
     v_show_n4 c_l_separates_n4_ 1
     v_show_n5 c_u_within_2_ 1
     v_show_n5 c_l_separates_n5_ 1
     v_show_n6 c_u_within_2_ 1
     v_show_n6 c_l_separates_n6_ 1
     v_size_n1 goal_objective_n1 1
     v_size_n1 c_u_within_0_ -1
     v_size_n1 c_u_within_1_ -1
     v_size_n1 c_u_within_2_ -1
     v_beats_n1 c_l_separates_n1_ 1
     v_beats_n1 c_l_ranks_n1_ -3
     v_beats_n1 c_u_oneway_n1_ 1
     v_beats_n2 c_l_separates_n2_ 1
     v_beats_n2 c_l_ranks_n2_ -3
     v_beats_n2 c_u_oneway_n2_ 1
     v_beats_n3 c_l_separates_n3_ 1
     v_beats_n3 c_l_ranks_n3_ -3
     v_beats_n3 c_u_oneway_n1_ 1
     v_beats_n4 c_l_separates_n4_ 1
     v_beats_n4 c_l_ranks_n4_ -3
     v_beats_n4 c_u_oneway_n3_ 1
     v_beats_n5 c_l_separates_n5_ 1
     v_beats_n5 c_l_ranks_n5_ -3
     v_beats_n5 c_u_oneway_n2_ 1
     v_beats_n6 c_l_separates_n6_ 1
     v_beats_n6 c_l_ranks_n6_ -3
     v_beats_n6 c_u_oneway_n3_ 1
     v_rank_0 c_l_ranks_n1_ 1
     v_rank_0 c_l_ranks_n2_ 1
     v_rank_0 c_l_ranks_n3_ -1
     v_rank_0 c_l_ranks_n5_ -1
     v_rank_1 c_l_ranks_n1_ -1
     v_rank_1 c_l_ranks_n3_ 1
     v_rank_1 c_l_ranks_n4_ 1
     v_rank_1 c_l_ranks_n6_ -1
     v_rank_2 c_l_ranks_n2_ -1
     v_rank_2 c_l_ranks_n4_ -1
     v_rank_2 c_l_ranks_n5_ 1
     v_rank_2 c_l_ranks_n6_ 1
RHS
     RHS c_u_within_0_ 0
     RHS c_u_within_1_ 0
     RHS c_u_within_2_ 0
     RHS c_l_separates_n1_ 1
     RHS c_l_separates_n2_ 1
     RHS c_l_separates_n3_ 1
     RHS c_l_separates_n4_ 1
     RHS c_l_separates_n5_ 1
     RHS c_l_separates_n6_ 1
     RHS c_l_ranks_n1_ -2
     RHS c_l_ranks_n2_ -2
     RHS c_l_ranks_n3_ -2
     RHS c_l_ranks_n4_ -2
     RHS c_l_ranks_n5_ -2
     RHS c_l_ranks_n6_ -2
     RHS c_u_oneway_n1_ 1
     RHS c_u_oneway_n2_ 1
     RHS c_u_oneway_n3_ 1
BOUNDS
 BV BOUND v_show_n1
 BV BOUND v_show_n2
 BV BOUND v_show_n3
 BV BOUND v_show_n4
 BV BOUND v_show_n5
 BV BOUND v_show_n6
 LI BOUND v_size_n1 0
 UI BOUND v_size_n1 2
 BV BOUND v_beats_n1
 BV BOUND v_beats_n2
 BV BOUND v_beats_n3
 BV BOUND v_beats_n4
 BV BOUND v_beats_n5
 BV BOUND v_beats_n6
 LO BOUND v_rank_0 0
 UP BOUND v_rank_0 2
 LO BOUND v_rank_1 0
 UP BOUND v_rank_1 2
 LO BOUND v_rank_2 0
 UP BOUND v_rank_2 2
ENDATA
